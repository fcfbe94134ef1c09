# One policy for every team: a namespace labelled team=NAME deploys only from paths below NAME/.
apiVersion: holdfast.dev/v1alpha1
kind: SourcePolicy
metadata:
  name: team-paths
spec:
  namespaceSelector:
    matchExpressions:
      - key: team
        operator: Exists
  rules:
    - expression: source.path.startsWith(namespaceObject.metadata.labels.team + '/')
      messageExpression: "'use a repository below ' + namespaceObject.metadata.labels.team + '/'"
