# The public web shop. The Service and the Deployment change together, so they share a file.
---
apiVersion: v1
kind: Service
metadata:
  name: storefront
  namespace: shop
  annotations:
    # Without this, the load balancer drops long checkouts after 60 seconds.
    service.beta.kubernetes.io/aws-load-balancer-connection-idle-timeout: "300"
    external-dns.alpha.kubernetes.io/hostname: shop.example.com
spec:
  type: LoadBalancer
  selector: {app: storefront}
  ports:
    - {name: https, port: 443, targetPort: 8443}

---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: storefront
  namespace: shop
  annotations:
    # Pages go to this rotation, not to the platform team.
    example.com/on-call: "shop-web"
    fluxcd.io/tag.web: "semver:~4.12"
spec:
  replicas: 6   # three zones, two each
  selector:
    matchLabels: {app: storefront}
  template:
    metadata:
      labels: {app: storefront}
    spec:
      containers:
        - name: web
          image: registry.example.com/shop/storefront:4.12.3  # 4.13 needs the new session store
          ports:
            - containerPort: 8443
          resources:
            requests: {cpu: 250m,  memory: 384Mi}
            limits:   {cpu: "1",   memory: 512Mi}

        # Keep the proxy last: it must outlive the app during a drain.
        - name: proxy
          image: registry.example.com/platform/edge-proxy:1.31.2
