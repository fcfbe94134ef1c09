{{/* A template and not crds/, so that `helm upgrade` updates them. Each is marked for `helm uninstall` to keep. */}}
{{ .Files.Get "files/crds.yaml" }}
