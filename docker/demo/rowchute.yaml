version: 1

connections:
  shop:
    url: postgres://shop@postgres:5432/shop
    password_env: SHOP_PASSWORD
  broker: stomp://activemq:61613

sidecar:
  # The number that `id -u dbadmin` prints in the Vertica image.
  user: 1000
  allow:
    connections: [shop, broker]
    folders: [/opt/rowchute/examples]
