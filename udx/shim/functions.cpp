// The classes that Vertica sees. Each SQL function is one of these four
// factories, given a name and a list of parameters by functions.inc.
#include <sstream>

#include "call.h"
#include "rows.h"

using namespace Vertica;

namespace rowchute {
namespace {

std::vector<std::string> lines(const std::string &text) {
    std::vector<std::string> result;
    std::istringstream in(text);
    for (std::string line; std::getline(in, line);) {
        result.push_back(line);
    }
    return result;
}

Payload withoutColumns(Payload call) {
    call.number(0);
    return call;
}

class Source : public UDSource {
public:
    Source(const Signature *signature, const std::vector<std::string> &nodes) : stream(*signature), nodes(nodes) {}

    void setup(ServerInterface &server) override {
        stream.open(withoutColumns(stream.signature.call(server, false, nodes)));
    }
    StreamState process(ServerInterface &server, DataBuffer &output) override {
        return stream.process(server, nullptr, true, &output, nullptr);
    }
    void destroy(ServerInterface &) override { stream.close(); }
    std::string getUri() override { return stream.signature.name; }

private:
    Stream stream;
    const std::vector<std::string> nodes;
};

class Filter : public UDFilter {
public:
    explicit Filter(const Signature *signature) : stream(*signature) {}

    void setup(ServerInterface &server) override {
        stream.open(withoutColumns(stream.signature.call(server, false, {})));
    }
    StreamState process(ServerInterface &server, DataBuffer &input, InputState state, DataBuffer &output) override {
        return stream.process(server, &input, state == END_OF_FILE, &output, nullptr);
    }
    void destroy(ServerInterface &) override { stream.close(); }

private:
    Stream stream;
};

class Parser : public UDParser {
public:
    explicit Parser(const Signature *signature) : stream(*signature) {}

    void setup(ServerInterface &server, SizedColumnTypes &columns) override {
        Payload call = stream.signature.call(server, false, {});
        rows.describe(columns, call);
        stream.open(call);
    }
    StreamState process(ServerInterface &server, DataBuffer &input, InputState state) override {
        return stream.process(server, &input, state == END_OF_FILE, nullptr, [this](const Frame &frame) -> bool {
            if (frame.type == FrameType::Rows) {
                recordsAcceptedInBatch += rows.write(frame.payload, *writer);
                return false;
            }
            Bytes reject = frame.payload;
            reason = reject.text().str();
            record = reject.text().str();
            return true;
        });
    }
    RejectedRecord getRejectedRecord() override { return RejectedRecord(reason, record.data(), record.size()); }
    void destroy(ServerInterface &, SizedColumnTypes &) override { stream.close(); }

private:
    Stream stream;
    RowWriter rows;
    std::string reason, record;
};

// Vertica leaves these to the parser, and to pass over them would load other values.
// The original did so for text, and its statements must still run.
void refuseColumnOptions(PerColumnParamReader &options, const SizedColumnTypes &columns) {
    for (size_t i = 0; i < columns.getColumnCount(); i++) {
        const std::string &column = columns.getColumnName(i);
        const VerticaType &type = columns.getColumnType(i);
        if (!options.containsColumn(column) || type.isChar() || type.isVarchar() || type.isLongVarchar()) {
            continue;
        }
        ParamReader &given = options.getColumnParamReader(column);
        auto has = [&](const char *name) { return given.containsParameter(name) && !given.getStringRef(name).str().empty(); };
        if (has("format") || has("null")) {
            throw Failure("column " + column + " has a FORMAT or NULL option, which this parser does not apply; give a format " +
                          "as type='" + column + "=TYPE:FORMAT', or load a FILLER VARCHAR and convert it");
        }
    }
}

const size_t resultBytes = 65000;

class Scalar : public ScalarFunction {
public:
    explicit Scalar(const Signature *signature) : signature(*signature) {}

    void processBlock(ServerInterface &server, BlockReader &reader, BlockWriter &writer) override {
        do {
            std::vector<std::string> arguments;
            for (size_t i = 0; i < reader.getNumCols() && !reader.getStringRef(i).isNull(); i++) {
                arguments.push_back(reader.getStringRef(i).str());
            }
            if (arguments.size() < reader.getNumCols()) {
                writer.getStringRef().setNull();
            } else {
                writer.getStringRef().copy(ask(server, signature, false, arguments));
            }
            writer.next();
        } while (reader.next());
    }

private:
    const Signature &signature;
};

template <class Base> class Factory : public Base {
public:
    explicit Factory(const Signature &signature) : signature(signature) {}

    void getParameterType(ServerInterface &, SizedColumnTypes &types) override { signature.declare(types); }

protected:
    const Signature signature;
};

} // namespace

class SourceBase : public Factory<SourceFactory> {
public:
    explicit SourceBase(const Signature &signature) : Factory<SourceFactory>(signature) {}

    // Each node learns its share from its place in this one list.
    void plan(ServerInterface &server, NodeSpecifyingPlanContext &context) override {
        const std::string nodes = ask(server, signature, true, context.getClusterNodes());
        context.setTargetNodes(lines(nodes));
        context.getWriter().getStringRef("nodes").copy(nodes);
    }
    std::vector<UDSource *> prepareUDSources(ServerInterface &server, NodeSpecifyingPlanContext &context) override {
        const std::vector<std::string> nodes = lines(context.getReader().getStringRef("nodes").str());
        return {vt_createFuncObject<Source>(server.allocator, &signature, nodes)};
    }
};

class FilterBase : public Factory<FilterFactory> {
public:
    explicit FilterBase(const Signature &signature) : Factory<FilterFactory>(signature) {}

    UDFilter *prepare(ServerInterface &server, PlanContext &) override {
        return vt_createFuncObject<Filter>(server.allocator, &signature);
    }
};

class ParserBase : public Factory<ParserFactory> {
public:
    explicit ParserBase(const Signature &signature) : Factory<ParserFactory>(signature) {}

    UDParser *prepare(ServerInterface &server, PerColumnParamReader &options, PlanContext &,
                      const SizedColumnTypes &columns) override {
        guarded(signature, [&] { refuseColumnOptions(options, columns); });
        return vt_createFuncObject<Parser>(server.allocator, &signature);
    }
};

// A scalar function takes text and returns text. Its signature lists its arguments.
class ScalarBase : public ScalarFunctionFactory {
public:
    explicit ScalarBase(const Signature &declared) : signature{declared.name, {}}, arguments(declared.parameters.size()) {
        vol = VOLATILE;
    }

    void getPrototype(ServerInterface &, ColumnTypes &argumentTypes, ColumnTypes &result) override {
        for (size_t i = 0; i < arguments; i++) {
            argumentTypes.addVarchar();
        }
        result.addVarchar();
    }
    void getReturnType(ServerInterface &, const SizedColumnTypes &, SizedColumnTypes &result) override {
        result.addVarchar(resultBytes);
    }
    ScalarFunction *createScalarFunction(ServerInterface &server) override {
        return vt_createFuncObject<Scalar>(server.allocator, &signature);
    }

private:
    const Signature signature;
    const size_t arguments;
};

} // namespace rowchute

#define ROWCHUTE_FUNCTION(Kind, Name, ...)                                           \
    struct Name##Factory : rowchute::Kind##Base {                                    \
        Name##Factory() : Kind##Base(rowchute::Signature{#Name, {__VA_ARGS__}}) {}   \
    };                                                                               \
    RegisterFactory(Name##Factory)

using rowchute::Boolean;
using rowchute::Integer;
using rowchute::Number;
using rowchute::Text;

#include "functions.inc"

// What v_monitor.user_libraries shows. The version that matters is the sidecar's, which checks that the two agree.
RegisterLibrary("rowchute", "", "", "", "", "Relays parsers, filters and sources to rowchute serve", "", "");
