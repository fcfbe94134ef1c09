# In namespaces labelled environment=production, nothing follows a name that can move.
apiVersion: holdfast.dev/v1alpha1
kind: SourcePolicy
metadata:
  name: pinned-in-production
spec:
  namespaceSelector:
    matchLabels:
      environment: production
  rules:
    - expression: source.pinned || source.type in ['chart', 'model']
      message: in production, name a full commit or a digest
    - expression: source.pinned || source.type != 'chart' || source.ref.matches('^v?[0-9]+[.][0-9]+[.][0-9]+([-+][0-9A-Za-z.+-]+)?$')
      message: in production, name an exact chart version rather than a range
