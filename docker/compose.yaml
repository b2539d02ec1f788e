# A demo: Vertica with the library, its sidecar, PostgreSQL and ActiveMQ.
# No port is published, and the passwords are for this demo only.
#
#   export VERTICA_IMAGE=…   # one that starts a database and holds /opt/vertica/sdk
#   docker compose -f docker/compose.yaml up --build --detach
#   docker compose -f docker/compose.yaml exec vertica /opt/vertica/bin/vsql -f sql/install.sql
#   docker compose -f docker/compose.yaml exec vertica /opt/vertica/bin/vsql -f sql/xml.sql
name: rowchute-demo

services:
  vertica:
    build:
      context: ..
      dockerfile: docker/Dockerfile.udx
      args:
        VERTICA_IMAGE: ${VERTICA_IMAGE:?name a Vertica image that you are licensed to use}
    working_dir: /opt/rowchute
    volumes:
      - socket:/run/rowchute
    depends_on:
      - rowchute

  rowchute:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      SHOP_PASSWORD: demo
    volumes:
      - socket:/run/rowchute
      - state:/var/lib/rowchute
      - ./demo/rowchute.yaml:/etc/rowchute/rowchute.yaml:ro
      - ../examples:/opt/rowchute/examples:ro
    depends_on:
      postgres:
        condition: service_healthy
      activemq:
        condition: service_started

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: shop
      POSTGRES_PASSWORD: demo
    volumes:
      - ./demo/shop.sql:/docker-entrypoint-initdb.d/shop.sql:ro
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=shop]
      interval: 2s
      retries: 30

  activemq:
    image: apache/activemq-classic:6.1.7

volumes:
  socket:
  state:
