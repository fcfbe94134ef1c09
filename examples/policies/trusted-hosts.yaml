# Everything comes from hosts that the company runs or has vetted.
apiVersion: holdfast.dev/v1alpha1
kind: SourcePolicy
metadata:
  name: trusted-hosts
spec:
  rules:
    - expression: source.host in ['git.example.com', 'ghcr.io']
      messageExpression: "source.host + ' is not a company host: use git.example.com or ghcr.io'"
    # Anybody can publish on a shared host, so there the path says who did.
    - expression: source.host != 'ghcr.io' || source.path.startsWith('example/')
      message: on ghcr.io, use the example organisation
