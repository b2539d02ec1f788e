// Drives a server with Vertica's Node.js client, and prints what it gets back.
// usage: node client.js MODULE HOST:PORT USER PASSWORD CA_FILE
const { Readable } = require('stream')
const [module_, address, user, password, ca] = process.argv.slice(2)
const { Client } = require(module_)
const [host, port] = address.split(':')
const settings = { host, port, user, password, database: 'test', tls_mode: 'verify-full', tls_trusted_certs: ca }

async function main() {
  const report = {}
  const stranger = new Client({ ...settings, password: 'wrong' })
  report.login = await stranger.connect().catch((e) => e.code)
  await stranger.end()

  const client = new Client(settings)
  await client.connect()
  await client.query('CREATE TABLE t (Id INT, note VARCHAR(9), price NUMERIC(5,2), ok BOOLEAN)')
  const copyStream = Readable.from(["1|'a\\|", "b'|1.005|true\n2|''||\n3|||false\n"], { objectMode: false })
  await client.query({ text: "COPY t FROM STDIN ENCLOSED BY '''' ABORT ON ERROR", copyStream })
  report.error = await client.query('SELECT * FROM absent').catch((e) => e.code)
  const result = await client.query({ text: 'SELECT * FROM t ORDER BY id', types: { getTypeParser: () => (v) => v } })
  report.types = result.fields.map((f) => f.dataTypeID)
  report.rows = result.rows
  await client.end()
  console.log(JSON.stringify(report))
}

main().catch((e) => {
  console.error(e)
  process.exit(1)
})
