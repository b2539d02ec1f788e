version: 1
metrics: off

connections:
  local: sqlite:rowchute.db
  source:
    url_env: SHOP_URL
  warehouse:
    url: vertica://loader@127.0.0.1/trading
    password_file: warehouse.password
  shop:
    url: postgres://reader@127.0.0.1/shop
    password_env: SHOP_PASSWORD
  broker: stomp://127.0.0.1:61613,127.0.0.1:61614

jobs:
  orders:
    from: "@broker/queue/orders"
    to: "@warehouse"
    continuous: true
    batch_age: 10s
  customers:
    from: "@shop"
    to: "@warehouse"
    cron: CRON_TZ=Europe/Berlin 30 2 * * *
    from_table: customers
    mode: replace
    retries: 5
    timeout: 1h
  fix:
    from: tail:gateway/messages.log
    to: "@warehouse"
    continuous: true
  statements:
    from: watch:drop/*.xml
    to: "@local"
    every: 5m
    settle: 0s
    table: entries
    document: Ntry
    type: {Amt_text: "decimal(18,2)", Ref_text: text}
  prices:
    from: [a.csv, b.csv]
    to: "@local"
    table: prices
    mode: merge
    key: sku
    rename: [cost=price]
  stock:
    from: "@source"
    to: "@local"
    cron: "@daily"
    from_table: stock
    incremental: id

sidecar:
  socket: udx.sock
  journal: journal
  keep_journal: 168h
  max_loads: 16
  wait: 10m
  allow:
    connections: [shop]
    hosts: [127.0.0.1, "*.example.com:5432", 10.1.0.0/16]
    folders: [/srv/feeds]
    cloud: ["s3://feeds"]
