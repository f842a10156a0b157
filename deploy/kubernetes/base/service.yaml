apiVersion: v1
kind: Service
metadata:
  name: tourd
spec:
  selector:
    app.kubernetes.io/name: tourd
  ports:
    - name: http
      port: 8080
      targetPort: http
      appProtocol: http
