apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
images:
  - name: tourd
    newTag: cuda
patches:
  - path: deployment.yaml
  # The GPU needs requests to make batches of, beyond those that the cores are searching.
  - target:
      kind: HorizontalPodAutoscaler
    patch: |
      - op: replace
        path: /spec/metrics/0/pods/target/averageValue
        value: "64"
