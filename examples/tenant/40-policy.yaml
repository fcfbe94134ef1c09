apiVersion: holdfast.dev/v1alpha1
kind: SourcePolicy
metadata:
  name: team-a
spec:
  namespaceSelector:
    matchLabels:
      tenant: team-a
  rules:
    - expression: source.host in ['git.example.com', 'registry.example.com'] && source.path.startsWith('team-a/')
      message: use a repository below team-a/ on git.example.com or registry.example.com
