# holdfast render -f examples/baseline/baseline.yaml --source examples/baseline/repository
apiVersion: nezal.dev/v1alpha1
kind: Baseline
metadata:
  name: main
spec:
  application: shop
  source:
    url: https://git.example.com/shop.git
    ref: main
    kind: compose
    pollInterval: 5m
  services:
    - name: web # the Compose file builds it, so the image comes from here
      image: registry.example.com/shop/web:1.4.0
      env:
        - {name: LOG_LEVEL, value: info}
