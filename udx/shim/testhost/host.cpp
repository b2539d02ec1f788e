// The test host loads the shim and runs one statement through it, as Vertica does.
//
//   host LIBRARY [OPTION VALUE]...
//     --file PATH           an input, as in COPY FROM; may be repeated
//     --source, --filter, --parser, --function NAME
//     --set NAME=VALUE      a parameter of the function named last
//     --argument TEXT       an argument of the scalar function
//     --column "NAME TYPE"  a column of the table
//     --format, --null TEXT an option of the column named last
//     --buffer BYTES        the size of every buffer
//     --nodes N             a cluster of node1 to nodeN; the last is the initiator
//     --locale NAME
//     --cancel-after ROWS   cancel at the first return once this many rows are in
//     --rejects abort       as ABORT ON ERROR
//     --print count         print how many rows came, in place of the rows
//
// Rows go to standard output as JSON; with no parser, the bytes do. Log lines and
// rejects go to standard error. SIGINT cancels. The exit status is 1 for a failed
// statement and 3 for a cancelled one.
#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <future>

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include "values.h"

using namespace Vertica;

namespace {

struct Function {
    UDXFactory *factory = nullptr;
    ParamReader parameters;

    template <class T> T &as() const { return dynamic_cast<T &>(*factory); }
};

struct Statement {
    std::vector<std::string> files, arguments, cluster{"node1"};
    Function source, parser, scalar;
    std::vector<Function> filters;
    SizedColumnTypes columns;
    PerColumnParamReader columnOptions;
    std::string locale = "en_US@collation=binary";
    size_t buffer = 1 << 20, cancelAfter = SIZE_MAX;
    bool abortOnError = false, count = false;
} statement;

struct Cancelled {};
std::atomic<bool> interrupted(false);
std::atomic<size_t> rows(0);

void checkCancel() {
    if (interrupted || rows >= statement.cancelAfter) {
        throw Cancelled();
    }
}

// A buffer has its exact size, so that the sanitizer sees any overrun. It starts
// on a page: some AMD processors read a file five times slower into the 16th byte
// of one, which is where malloc would put it.
char *allocateBuffer() {
    void *bytes;
    if (posix_memalign(&bytes, 4096, statement.buffer) != 0) {
        throw std::bad_alloc();
    }
    return static_cast<char *>(bytes);
}

struct Buffer {
    std::unique_ptr<char, void (*)(void *)> bytes{allocateBuffer(), std::free};
    DataBuffer view{bytes.get(), 0, 0};
    InputState state = OK;
};

// A Producer adds to an output buffer, and returns false at the end of its data.
typedef std::function<bool(DataBuffer &)> Producer;

// Refill keeps the unconsumed bytes, and adds more behind them.
void refill(Buffer &input, const Producer &produce) {
    const size_t kept = input.view.size - input.view.offset;
    if (input.state == END_OF_FILE || kept == statement.buffer) {
        raise("INPUT_NEEDED, with no more input or no room for it");
    }
    std::memmove(input.view.buf, input.view.buf + input.view.offset, kept);
    DataBuffer output = {input.view.buf, statement.buffer, kept};
    input.state = produce(output) ? OK : END_OF_FILE;
    input.view = {output.buf, output.offset, 0};
}

// Node is one node's share of the statement.
class Node {
public:
    explicit Node(const std::string &name) : name(name), writer(statement.columns, takeRow) {
        PlanContext context;
        PerColumnParamReader perColumn = statement.columnOptions;
        for (const Function &f : statement.filters) {
            ServerInterface s = server(f);
            filters.push_back(f.as<FilterFactory>().prepare(s, context));
        }
        if (statement.parser.factory) {
            ServerInterface s = server(statement.parser);
            parser = statement.parser.as<ParserFactory>().prepare(s, perColumn, context, statement.columns);
            parser->writer = &writer;
        }
    }

    ServerInterface server(const Function &f) { return {&allocator, f.parameters, name, statement.locale}; }

    void loadFile(const std::string &path) {
        const int file = open(path.c_str(), O_RDONLY);
        load(0, [&](DataBuffer &output) -> bool {
            const ssize_t n = read(file, output.buf + output.offset, output.size - output.offset);
            if (n < 0) {
                raise("cannot read %s", path.c_str());
            }
            output.offset += n;
            return n > 0;
        });
        close(file);
    }

    void loadSources(NodeSpecifyingPlanContext context) {
        ServerInterface s = server(statement.source);
        for (UDSource *source : statement.source.as<SourceFactory>().prepareUDSources(s, context)) {
            source->setup(s);
            const Finally destroy{[&] { source->destroy(s); }};
            load(0, [&](DataBuffer &output) {
                return fill(output, [&] { return source->process(s, output); });
            });
        }
    }

private:
    // Vertica calls destroy after an error or a cancel too.
    struct Finally {
        std::function<void()> step;
        ~Finally() { step(); }
    };

    static void takeRow(const std::vector<StreamWriter::Slot> &row) {
        rows.fetch_add(1, std::memory_order_relaxed);
        if (!statement.count) {
            std::puts(jsonRow(statement.columns, row).c_str());
        }
    }

    static bool fill(DataBuffer &output, const std::function<StreamState()> &process) {
        for (;; checkCancel()) {
            const size_t before = output.offset;
            const StreamState state = process();
            if (output.offset < before || output.offset > output.size ||
                (state != KEEP_GOING && state != DONE && (state != OUTPUT_NEEDED || output.offset < output.size))) {
                raise("a source or filter returned %d at offset %zu of %zu", state, output.offset, output.size);
            }
            if (state != KEEP_GOING) {
                return state != DONE;
            }
        }
    }

    // Runs a producer through the filters from the nth on, and then the parser.
    void load(size_t n, const Producer &produce) {
        if (n == filters.size()) {
            return parser ? parse(produce) : print(produce);
        }
        ServerInterface s = server(statement.filters[n]);
        Buffer input;
        filters[n]->setup(s);
        const Finally destroy{[&] { filters[n]->destroy(s); }};
        load(n + 1, [&](DataBuffer &output) {
            return fill(output, [&]() -> StreamState {
                const StreamState state = filters[n]->process(s, input.view, input.state, output);
                if (state != INPUT_NEEDED) {
                    return state;
                }
                refill(input, produce);
                return KEEP_GOING;
            });
        });
    }

    void print(const Producer &produce) {
        for (Buffer input; input.state == OK; input.view.offset = input.view.size) {
            refill(input, produce);
            std::fwrite(input.view.buf, 1, input.view.size, stdout);
        }
    }

    void parse(const Producer &produce) {
        ServerInterface s = server(statement.parser);
        Buffer input;
        parser->setup(s, statement.columns);
        const Finally destroy{[&] { parser->destroy(s, statement.columns); }};
        refill(input, produce);
        for (StreamState state; (state = parser->process(s, input.view, input.state)) != DONE; checkCancel()) {
            if (input.view.offset > input.view.size || state == OUTPUT_NEEDED) {
                raise("a parser returned %d at offset %zu of %zu", state, input.view.offset, input.view.size);
            }
            if (state == INPUT_NEEDED) {
                refill(input, produce);
            } else if (state == REJECT) {
                const RejectedRecord r = parser->getRejectedRecord();
                std::fprintf(stderr, "REJECT [%s,%s]\n", jsonString(r.reason).c_str(),
                             jsonString(std::string(r.data, r.length)).c_str());
                if (statement.abortOnError) {
                    raise("a record was rejected");
                }
            }
        }
        if (parser->recordsAcceptedInBatch != writer.rowsWritten) {
            raise("a parser wrote %lld rows and counted %lld", writer.rowsWritten, parser->recordsAcceptedInBatch);
        }
    }

    const std::string name;
    VTAllocator allocator;
    StreamWriter writer;
    std::vector<UDFilter *> filters;
    UDParser *parser = nullptr;
};

void copy() {
    Node initiator(statement.cluster.back());
    for (const std::string &path : statement.files) {
        initiator.loadFile(path); // the same filters and parser serve every file
    }
    if (!statement.source.factory) {
        return;
    }
    NodeSpecifyingPlanContext context;
    context.cluster = context.targets = statement.cluster;
    ServerInterface s = initiator.server(statement.source);
    statement.source.as<SourceFactory>().plan(s, context);
    std::vector<std::future<void>> nodes;
    for (const std::string &name : context.targets) {
        // Bytes from several nodes would mix on standard output, so those take turns.
        nodes.push_back(std::async(statement.parser.factory ? std::launch::async : std::launch::deferred,
                                   [&context, name] { Node(name).loadSources(context); }));
    }
    for (auto &node : nodes) {
        node.get();
    }
}

void selectScalar() {
    Node node(statement.cluster.back());
    ServerInterface s = node.server(statement.scalar);
    ScalarFunctionFactory &factory = statement.scalar.as<ScalarFunctionFactory>();
    ColumnTypes arguments, result;
    factory.getPrototype(s, arguments, result);
    if (arguments.varchars != statement.arguments.size()) {
        raise("the function takes %zu arguments", arguments.varchars);
    }
    SizedColumnTypes sized;
    factory.getReturnType(s, SizedColumnTypes(), sized);
    BlockReader reader;
    for (const std::string &argument : statement.arguments) {
        reader.arguments.emplace_back();
        if (argument != "NULL") {
            reader.arguments.back().copy(argument);
        }
    }
    BlockWriter writer = {VString(sized.getColumnType(0).size), 0};
    factory.createScalarFunction(s)->processBlock(s, reader, writer);
    if (writer.rows != 1) {
        raise("the function wrote %zu rows", writer.rows);
    }
    std::puts(writer.result.isNull() ? "NULL" : writer.result.str().c_str());
}

// As in SQL, only a declared parameter can be set, and in any case.
bool set(Function &function, std::string name, const std::string &text) {
    std::transform(name.begin(), name.end(), name.begin(), ::tolower);
    ServerInterface s = {};
    SizedColumnTypes declared;
    function.factory->getParameterType(s, declared);
    for (const auto &parameter : declared.columns) {
        if (parameter.first == name) {
            ParamReader::Value &value = function.parameters.values[name];
            value = {parameter.second.family, std::atoll(text.c_str()), std::atof(text.c_str()), text == "true", VString()};
            value.text.copy(text);
            return true;
        }
    }
    return false;
}

void readOptions(int count, char **args) {
    void *library = count > 1 ? dlopen(args[1], RTLD_NOW) : nullptr;
    if (!library) {
        raise("cannot load the library: %s", count > 1 ? dlerror() : "none is named");
    }
    Function *last = nullptr;
    for (int i = 2; i + 1 < count; i += 2) {
        const std::string option = args[i], value = args[i + 1];
        auto find = [&](Function &function) {
            void *get = dlsym(library, ("get" + value + "Factory").c_str());
            if (!get) {
                raise("the library has no function %s", value.c_str());
            }
            function.factory = reinterpret_cast<UDXFactory *(*)()>(get)();
            last = &function;
        };
        if (option == "--source") {
            find(statement.source);
        } else if (option == "--filter") {
            statement.filters.emplace_back();
            find(statement.filters.back());
        } else if (option == "--parser") {
            find(statement.parser);
            // Vertica gives these to a parser that declares them in a plain COPY too, empty.
            set(statement.parser, "__query_col_name__", "");
            set(statement.parser, "__query_col_idx__", "");
        } else if (option == "--function") {
            find(statement.scalar);
        } else if (option == "--set" && last) {
            const std::string name = value.substr(0, value.find('='));
            if (!set(*last, name, value.substr(name.size() + 1))) {
                raise("no parameter %s is declared", name.c_str());
            }
        } else if (option == "--file") {
            statement.files.push_back(value);
        } else if (option == "--argument") {
            statement.arguments.push_back(value);
        } else if (option == "--column") {
            statement.columns.addArg(parseType(value.substr(value.find(' ') + 1)), value.substr(0, value.find(' ')));
        } else if (option == "--format" || option == "--null") {
            statement.columnOptions.columns[statement.columns.columns.back().first].getStringRef(option.substr(2)).copy(value);
        } else if (option == "--buffer") {
            statement.buffer = std::stoul(value);
        } else if (option == "--nodes") {
            while (statement.cluster.size() < std::stoul(value)) {
                statement.cluster.push_back("node" + std::to_string(statement.cluster.size() + 1));
            }
        } else if (option == "--locale") {
            statement.locale = value;
        } else if (option == "--cancel-after") {
            statement.cancelAfter = std::stoul(value);
        } else if (option == "--rejects") {
            statement.abortOnError = value == "abort";
        } else if (option == "--print") {
            statement.count = value == "count";
        } else {
            raise("unknown option %s", option.c_str());
        }
    }
}

} // namespace

int main(int count, char **args) {
    std::signal(SIGINT, [](int) { interrupted = true; });
    try {
        readOptions(count, args);
        statement.scalar.factory ? selectScalar() : copy();
        if (statement.count) {
            std::printf("%zu\n", rows.load());
        }
        return 0;
    } catch (const Cancelled &) {
        return 3;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "ERROR %s\n", error.what());
        return 1;
    }
}
