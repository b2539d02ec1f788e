package sidecar

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/rowchute/rowchute"
	"github.com/rowchute/rowchute/udx"
)

// kind is a function's keyword in SQL.
type kind string

const (
	sourceKind kind = "SOURCE"
	filterKind kind = "FILTER"
	parserKind kind = "PARSER"
	scalarKind kind = "FUNCTION"
)

// function is a SQL function.
type function struct {
	name    string
	kind    kind
	summary string
	run     func(*call) error
	// source and parser name the plugins whose parameters it takes; "*" is all.
	source, parser string
	// own are its other parameters, or a scalar function's arguments.
	own []param
	// defaults hold where neither the statement nor its connection has a value.
	defaults map[string]string
}

// param is a SQL parameter.
type param struct {
	name, typ string
	// means is its name in the job, or in controls, if that differs.
	means string
}

// Controls are parameters that the sidecar keeps for itself.
const (
	connect = "connect"
	nodes   = "nodes"
	browse  = "browse"
	replay  = "replay"
	profile = "profile"
	unused  = "unused"

	pushRows    = "src_rfilter"
	pushColumns = "src_cfilter"
	// Vertica itself sets these on an external table.
	neededNames   = "__query_col_name__"
	neededIndexes = "__query_col_idx__"
	maxPredicates = 10
)

func predicateParam(i int) string { return "__pred_" + strconv.Itoa(i) + "__" }

func text(name string) param { return param{name: name, typ: "string"} }
func flag(name string) param { return param{name: name, typ: "boolean"} }

// control is a parameter that never reaches the job.
func control(p param) param { return alias(p, ownPrefix+p.name) }

const ownPrefix = "sidecar "

func alias(p param, means string) param {
	p.means = means
	return p
}

// functions lists the Java original's functions, with its names, parameters and
// defaults, and then those that reach any plugin.
func functions() []function {
	source := []param{control(text(nodes))}
	parser := []param{control(flag(profile))}
	loader := slices.Concat(parser, []param{
		control(text(connect)), control(flag(pushRows)), control(flag(pushColumns)),
		control(text(neededNames)), control(text(neededIndexes)),
	})
	for i := range maxPredicates {
		loader = append(loader, control(text(predicateParam(i))))
	}
	queueLoader := slices.Concat(loader, []param{control(flag(browse)), control(text(replay))})
	ignored := func(p param) param { return alias(p, ownPrefix+unused) }
	xmlDefaults, fixDefaults := map[string]string{"parser": "xml", "document": "item"}, map[string]string{"parser": "fix"}

	return []function{
		{
			name: "XmlParser", kind: parserKind, run: (*call).parse, summary: "XML records into a table's columns",
			parser: "xml", own: parser, defaults: xmlDefaults,
		},
		{
			name: "XmlFilter", kind: filterKind, run: (*call).filter, summary: "XML records as JSON, for FJSONPARSER",
			parser: "xml", defaults: xmlDefaults,
		},
		{
			name: "FixParser", kind: parserKind, run: (*call).parse, summary: "FIX messages into a table's columns",
			parser: "fix", own: parser, defaults: fixDefaults,
		},
		{
			name: "FIXFilter", kind: filterKind, run: (*call).filter, summary: "FIX messages as JSON, for FJSONPARSER",
			parser: "fix", defaults: fixDefaults,
		},
		{
			name: "JDBCSource", kind: sourceKind, run: (*call).delimitedSource,
			summary: "Another database's table as delimited text; with no tbl, the source for JDBCLoader",
			source:  "sql", own: slices.Concat(source, []param{
				alias(text("jdbcuri"), ownPrefix+connect), alias(text("tbl"), "from_table"),
				alias(text("conditions"), "where"), alias(text("partitions"), "partition_column"),
			}),
		},
		{
			name: "JDBCLoader", kind: parserKind, run: (*call).load, summary: "A query's result into a table's columns, by name",
			source: "sql", own: loader,
		},
		{name: "ActiveMQSource", kind: sourceKind, run: (*call).jsonSource, summary: "The source for ActiveMQLoader"},
		{
			name: "ActiveMQLoader", kind: parserKind, run: (*call).loadBodies, summary: "A queue's messages into the first column, or parsed",
			source: "activemq", parser: "*", own: slices.Concat(queueLoader, []param{alias(text("topic"), "queue")}),
			defaults: map[string]string{"messages": "1000"},
		},
		{name: "SparkSqlSource", kind: sourceKind, run: (*call).jsonSource, summary: "The source for SparkSqlLoader", own: source},
		{
			name: "SparkSqlLoader", kind: parserKind, run: (*call).loadByPosition, summary: "A Spark query's result into a table's columns, in order",
			source: "sql", own: slices.Concat(loader, []param{
				// These set up the original's embedded Spark. A Thrift server has its own settings.
				ignored(text("spark_master")), ignored(text("spark_sql_warehouse_dir")), ignored(text("spark_hive_metastore_uris")),
				ignored(text("partition")), ignored(param{name: "rowset", typ: "integer"}),
			}),
			defaults: map[string]string{ownPrefix + connect: "@spark"},
		},
		{
			name: "inferDdl", kind: scalarKind, run: (*call).inferDDL, summary: "The CREATE TABLE for another database's table, or for a file",
			own: []param{text("uri"), text("tbl"), text("dialect")},
		},

		{
			name: "RowchuteSource", kind: sourceKind, run: (*call).jsonSource,
			summary: "Any source's rows as JSON, for FJSONPARSER; with no connect, the source for RowchuteLoader",
			source:  "*", parser: "*", own: slices.Concat(source, []param{control(text(connect))}),
		},
		{name: "RowchuteFilter", kind: filterKind, run: (*call).filter, summary: "Any parser's records as JSON, or any filter's bytes", parser: "*"},
		{name: "RowchuteParser", kind: parserKind, run: (*call).parse, summary: "Any parser's records into a table's columns", parser: "*", own: parser},
		{
			name: "RowchuteLoader", kind: parserKind, run: (*call).load, summary: "Any source's rows into a table's columns",
			source: "*", parser: "*", own: queueLoader,
		},
	}
}

// params returns all that a statement may set: the function's own parameters,
// and those of the job and of its plugins.
func (f *function) params(registry *rowchute.Registry) []param {
	params := slices.Clone(f.own)
	if f.source == "" && f.parser == "" {
		return params
	}
	// The statement itself says where the rows go, and which node reads what.
	skip := []string{"table", "mode", "key", "new_columns", "if_dropped", "shard"}
	if f.kind == parserKind {
		skip = append(skip, "columns", "max_rejects")
	}
	if f.parser != "*" {
		skip = append(skip, "parser", "filter")
	}
	offered := rowchute.JobParams()
	for _, plugin := range registry.Plugins() {
		wanted := map[string]string{"source": f.source, "parser": f.parser}[rowchute.KindOf(plugin)]
		if rowchute.KindOf(plugin) == "filter" && f.parser == "*" {
			wanted = "*"
		}
		if spec := plugin.Spec(); wanted == "*" || wanted == spec.Name {
			offered = append(offered, spec.Params...)
		}
	}
	var more []param
	for _, p := range offered {
		if p.Access != udx.OwnerOnly && !slices.Contains(skip, p.Name) && !slices.ContainsFunc(f.own, func(own param) bool { return own.name == p.Name }) {
			skip, more = append(skip, p.Name), append(more, param{name: p.Name, typ: p.Type()})
		}
	}
	slices.SortFunc(more, func(a, b param) int { return cmp.Compare(a.name, b.name) })
	return append(params, more...)
}
