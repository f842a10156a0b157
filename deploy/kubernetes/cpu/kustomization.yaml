apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
images:
  - name: tourd
    newTag: cpu
patches:
  - path: deployment.yaml
