// A stand-in for Vertica's C++ SDK, written for rowchute's tests. It has the
// names and signatures that the shim uses and nothing more, and it throws where
// the real SDK would raise an error or corrupt memory.
#ifndef ROWCHUTE_STAND_IN_VERTICA_H
#define ROWCHUTE_STAND_IN_VERTICA_H

#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace Vertica {

typedef long long vint;
typedef unsigned long long uint64;
typedef double vfloat;
typedef uint8_t vbool;

const vint vint_null = INT64_MIN;
const vbool vbool_null = 2;
inline bool vfloatIsNull(vfloat value) {
    const uint64 nullBits = 0x7ffffffffffffffe;
    return std::memcmp(&value, &nullBits, sizeof value) == 0;
}

[[noreturn]] void raise(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define ERRCODE_EXTERNAL_ROUTINE_EXCEPTION 0
#define vt_report_error(code, ...) Vertica::raise(__VA_ARGS__)

enum class Family {
    Bool, Int, Float, Numeric, Char, Varchar, LongVarchar, Binary, Varbinary, LongVarbinary,
    Date, Time, TimeTz, Timestamp, TimestampTz, Interval, IntervalYM, Uuid, Row,
};

struct VerticaType {
    Family family;
    int32_t size, scale;

#define IS(name) bool is##name() const { return family == Family::name; }
    IS(Bool) IS(Int) IS(Float) IS(Numeric) IS(Char) IS(Varchar) IS(LongVarchar) IS(Binary) IS(Varbinary)
    IS(LongVarbinary) IS(Date) IS(Time) IS(TimeTz) IS(Timestamp) IS(TimestampTz) IS(Interval) IS(IntervalYM)
#undef IS
    bool isStringType() const { return family >= Family::Char && family <= Family::LongVarbinary; }
    int32_t getStringLength() const { return size; }
    int32_t getNumericPrecision() const { return size; }
    int32_t getNumericScale() const { return scale; }
    // A type with no stated precision has -1, which an interval masks to 16 bits.
    int32_t getTimePrecision() const { return size; }
    int32_t getTimestampPrecision() const { return size; }
    int32_t getIntervalPrecision() const { return size & 0xffff; }
    int32_t getIntervalRange() const { return scale; }
    std::string getPrettyPrintStr() const { return family == Family::Uuid ? "Uuid" : family == Family::Row ? "Row" : "a known type"; }
};

struct SizedColumnTypes {
    std::vector<std::pair<std::string, VerticaType>> columns;

    size_t getColumnCount() const { return columns.size(); }
    const std::string &getColumnName(size_t i) const { return columns.at(i).first; }
    const VerticaType &getColumnType(size_t i) const { return columns.at(i).second; }
    void addArg(const VerticaType &type, const std::string &name) { columns.emplace_back(name, type); }
    void addVarchar(int32_t length, const std::string &name = "") { addArg({Family::Varchar, length, 0}, name); }
    void addInt(const std::string &name) { addArg({Family::Int, 0, 0}, name); }
    void addFloat(const std::string &name) { addArg({Family::Float, 0, 0}, name); }
    void addBool(const std::string &name) { addArg({Family::Bool, 0, 0}, name); }
};

struct ColumnTypes {
    size_t varchars = 0;
    void addVarchar() { varchars++; }
};

// VString has room for a fixed number of bytes.
class VString {
public:
    explicit VString(size_t room = 65000) : room(room), bytes(new char[room], std::default_delete<char[]>()) {}

    void copy(const char *data, size_t n) {
        if (n > room) {
            raise("a string of %zu bytes does not fit in %zu", n, room);
        }
        std::memcpy(bytes.get(), data, n);
        size = n;
    }
    void copy(const std::string &text) { copy(text.data(), text.size()); }
    void setNull() { size = SIZE_MAX; }
    bool isNull() const { return size == SIZE_MAX; }
    std::string str() const { return std::string(bytes.get(), size); }

private:
    size_t room, size = SIZE_MAX;
    std::shared_ptr<char> bytes;
};

// VNumeric is a scaled integer in two's complement, the highest word first.
// The SDK marks its members as internal, so here they are private.
class VNumeric {
public:
    VNumeric(uint64 *words = nullptr, int32_t precision = 0, int32_t scale = 0) : words(words), precision(precision), scale(scale) {}

    void copy(const VNumeric *from) {
        if (from->precision != precision || from->scale != scale) {
            raise("a number was copied from one of another type");
        }
        std::memcpy(words, from->words, (precision / 19 + 1) * sizeof *words);
    }

private:
    uint64 *words;
    int32_t precision, scale;
};

// StreamWriter holds one row, and hands it to the host at next.
class StreamWriter {
public:
    struct Slot {
        Family family;
        enum { Unset, Null, Set } state;
        vint integer;
        vfloat real;
        VString text;
        std::vector<uint64> words;
        VNumeric numeric;
    };

    StreamWriter(const SizedColumnTypes &types, std::function<void(const std::vector<Slot> &)> take);

    void setBool(size_t i, vbool value) { slot(i, Family::Bool).integer = value; }
    void setInt(size_t i, vint value) { slot(i, Family::Int).integer = value; }
    void setFloat(size_t i, vfloat value) { slot(i, Family::Float).real = value; }
    void setDate(size_t i, vint value) { slot(i, Family::Date).integer = value; }
    void setTime(size_t i, vint value) { slot(i, Family::Time).integer = value; }
    void setTimeTz(size_t i, vint value) { slot(i, Family::TimeTz).integer = value; }
    void setTimestamp(size_t i, vint value) { slot(i, Family::Timestamp).integer = value; }
    void setTimestampTz(size_t i, vint value) { slot(i, Family::TimestampTz).integer = value; }
    void setInterval(size_t i, vint value) { slot(i, Family::Interval, Family::IntervalYM).integer = value; }
    VString &getStringRef(size_t i) { return slot(i, Family::Char, Family::LongVarbinary).text; }
    VNumeric &getNumericRef(size_t i) { return slot(i, Family::Numeric).numeric; }
    void setNull(size_t i) { slots.at(i).state = Slot::Null; }
    bool next();

    vint rowsWritten = 0; // for the host

private:
    Slot &slot(size_t i, Family family) { return slot(i, family, family); }
    Slot &slot(size_t i, Family first, Family last) {
        Slot &s = slots[i];
        if (s.family < first || s.family > last) {
            raise("column %zu was set with the setter of another type", i);
        }
        s.state = Slot::Set;
        return s;
    }

    std::vector<Slot> slots;
    std::function<void(const std::vector<Slot> &)> take;
};

// ParamReader's names are in lower case.
class ParamReader {
public:
    struct Value {
        Family family;
        vint integer;
        vfloat real;
        vbool truth;
        VString text;
    };
    std::map<std::string, Value> values;

    bool containsParameter(const std::string &name) const { return values.count(name) > 0; }
    const vint &getIntRef(const std::string &name) const { return get(name, Family::Int).integer; }
    const vfloat &getFloatRef(const std::string &name) const { return get(name, Family::Float).real; }
    const vbool &getBoolRef(const std::string &name) const { return get(name, Family::Bool).truth; }
    const VString &getStringRef(const std::string &name) { return get(name, Family::Varchar).text; }

private:
    const Value &get(const std::string &name, Family family) const;
};

struct ParamWriter : ParamReader {
    VString &getStringRef(const std::string &name) {
        values[name].family = Family::Varchar;
        return values[name].text;
    }
};

struct PerColumnParamReader {
    std::map<std::string, ParamWriter> columns;

    bool containsColumn(const std::string &column) const { return columns.count(column) > 0; }
    ParamReader &getColumnParamReader(const std::string &column) { return columns[column]; }
};

// VTAllocator owns the objects made with it.
struct VTAllocator {
    std::vector<std::shared_ptr<void>> objects;
};

template <class T, class... Args> T *vt_createFuncObject(VTAllocator *allocator, Args &&...args) {
    const auto object = std::make_shared<T>(std::forward<Args>(args)...);
    allocator->objects.push_back(object);
    return object.get();
}

struct ServerInterface {
    VTAllocator *allocator;
    ParamReader parameters;
    std::string node, locale;

    ParamReader getParamReader() const { return parameters; }
    const std::string &getCurrentNodeName() const { return node; }
    const std::string &getLocale() const { return locale; }
    void log(const char *format, ...) __attribute__((format(printf, 2, 3)));
};

struct PlanContext {
    ParamWriter values;
    std::vector<std::string> cluster;

    ParamWriter &getWriter() { return values; }
    ParamReader &getReader() { return values; }
    const std::vector<std::string> &getClusterNodes() { return cluster; }
};

struct NodeSpecifyingPlanContext : PlanContext {
    std::vector<std::string> targets;

    void setTargetNodes(const std::vector<std::string> &nodes);
};

struct DataBuffer {
    char *buf;
    size_t size, offset;
};

enum StreamState { INPUT_NEEDED, OUTPUT_NEEDED, DONE, REJECT, KEEP_GOING };
enum InputState { OK, END_OF_FILE };

struct RejectedRecord {
    std::string reason;
    const char *data;
    size_t length;

    RejectedRecord(const std::string &reason, const char *data, size_t length) : reason(reason), data(data), length(length) {}
};

struct UDSource {
    virtual ~UDSource() {}
    virtual void setup(ServerInterface &) = 0;
    virtual StreamState process(ServerInterface &, DataBuffer &output) = 0;
    virtual void destroy(ServerInterface &) = 0;
    virtual std::string getUri() = 0;
};

struct UDFilter {
    virtual ~UDFilter() {}
    virtual void setup(ServerInterface &) = 0;
    virtual StreamState process(ServerInterface &, DataBuffer &input, InputState, DataBuffer &output) = 0;
    virtual void destroy(ServerInterface &) = 0;
};

struct UDParser {
    StreamWriter *writer = nullptr;
    vint recordsAcceptedInBatch = 0;

    virtual ~UDParser() {}
    virtual void setup(ServerInterface &, SizedColumnTypes &) = 0;
    virtual StreamState process(ServerInterface &, DataBuffer &input, InputState) = 0;
    virtual RejectedRecord getRejectedRecord() = 0;
    virtual void destroy(ServerInterface &, SizedColumnTypes &) = 0;
};

// The blocks of a scalar function hold one row.
struct BlockReader {
    std::vector<VString> arguments;

    size_t getNumCols() const { return arguments.size(); }
    const VString &getStringRef(size_t i) { return arguments.at(i); }
    bool next() { return false; }
};

struct BlockWriter {
    VString result;
    size_t rows;

    VString &getStringRef() { return result; }
    void next() { rows++; }
};

struct ScalarFunction {
    virtual ~ScalarFunction() {}
    virtual void processBlock(ServerInterface &, BlockReader &, BlockWriter &) = 0;
};

struct UDXFactory {
    virtual ~UDXFactory() {}
    virtual void getParameterType(ServerInterface &, SizedColumnTypes &) {}
};

struct SourceFactory : UDXFactory {
    virtual void plan(ServerInterface &, NodeSpecifyingPlanContext &) = 0;
    virtual std::vector<UDSource *> prepareUDSources(ServerInterface &, NodeSpecifyingPlanContext &) = 0;
};

struct FilterFactory : UDXFactory {
    virtual UDFilter *prepare(ServerInterface &, PlanContext &) = 0;
};

struct ParserFactory : UDXFactory {
    virtual UDParser *prepare(ServerInterface &, PerColumnParamReader &, PlanContext &, const SizedColumnTypes &) = 0;
};

enum volatility { DEFAULT_VOLATILITY, VOLATILE };

struct ScalarFunctionFactory : UDXFactory {
    volatility vol = DEFAULT_VOLATILITY;

    virtual void getPrototype(ServerInterface &, ColumnTypes &arguments, ColumnTypes &result) = 0;
    virtual void getReturnType(ServerInterface &, const SizedColumnTypes &, SizedColumnTypes &result) = 0;
    virtual ScalarFunction *createScalarFunction(ServerInterface &) = 0;
};

} // namespace Vertica

#define RegisterLibrary(author, buildTag, version, sdkVersion, url, description, licences, signature) \
    extern "C" const char *const libraryDescription = description

#define RegisterFactory(Class)                   \
    extern "C" Vertica::UDXFactory *get##Class() { \
        static Class factory;                    \
        return &factory;                         \
    }                                            \
    struct Class

#endif
