#include "rows.h"

#include <cstring>

namespace rowchute {

void RowWriter::describe(const Vertica::SizedColumnTypes &types, Payload &call) {
    columns.clear();
    call.number(types.getColumnCount());
    for (size_t i = 0; i < types.getColumnCount(); i++) {
        const Vertica::VerticaType &t = types.getColumnType(i);
        auto add = [&](Storage storage, const std::string &type, int32_t size, int32_t scale) {
            columns.push_back(Column{storage, size, scale});
            call.text(types.getColumnName(i));
            call.text(type);
            call.number(size);
            call.number(scale);
        };
        if (t.isBool()) {
            add(Storage::Boolean, "boolean", 0, 0);
        } else if (t.isInt()) {
            add(Storage::Integer, "integer", 0, 0);
        } else if (t.isFloat()) {
            add(Storage::Float, "float", 0, 0);
        } else if (t.isNumeric()) {
            add(Storage::Numeric, "numeric", t.getNumericPrecision(), t.getNumericScale());
        } else if (t.isChar()) {
            add(Storage::String, "char", t.getStringLength(), 0);
        } else if (t.isVarchar() || t.isLongVarchar()) {
            add(Storage::String, "varchar", t.getStringLength(), 0);
        } else if (t.isBinary() || t.isVarbinary() || t.isLongVarbinary()) {
            add(Storage::String, "varbinary", t.getStringLength(), 0);
        } else if (t.isDate()) {
            add(Storage::Date, "date", 0, 0);
        } else if (t.isTime()) {
            add(Storage::Time, "time", 0, t.getTimePrecision());
        } else if (t.isTimeTz()) {
            add(Storage::TimeTz, "timetz", 0, t.getTimePrecision());
        } else if (t.isTimestamp()) {
            add(Storage::Timestamp, "timestamp", 0, t.getTimestampPrecision());
        } else if (t.isTimestampTz()) {
            add(Storage::TimestampTz, "timestamptz", 0, t.getTimestampPrecision());
        } else if (t.isInterval()) {
            add(Storage::Interval, "interval", t.getIntervalRange(), t.getIntervalPrecision());
        } else if (t.isIntervalYM()) {
            add(Storage::Interval, "intervalym", t.getIntervalRange(), 0);
        } else {
            add(Storage::None, t.getPrettyPrintStr(), 0, 0);
        }
    }
}

__attribute__((always_inline)) inline void RowWriter::writeValue(size_t index, Bytes &rows, Vertica::StreamWriter &writer) const {
    const Storage storage = columns[index].storage;
    if (storage == Storage::String) {
        const Bytes text = rows.text();
        writer.getStringRef(index).copy(text.data(), text.size());
        return;
    }
    switch (storage) {
    case Storage::Boolean:
        return writer.setBool(index, rows.number<int64_t>() != 0);
    case Storage::Integer:
        return writer.setInt(index, rows.number<int64_t>());
    case Storage::Float:
        return writer.setFloat(index, rows.number<double>());
    case Storage::Numeric: {
        // The SDK lets a number be made over one's own words, and copied from there.
        const size_t mostWords = 1024 / 19 + 1;
        Vertica::uint64 words[mostWords];
        const Column &column = columns[index];
        const Bytes sent = rows.text();
        if (sent.size() != (column.precision / 19 + 1) * sizeof *words || sent.size() > sizeof words) {
            throw Failure("the sidecar sent a malformed number");
        }
        if (sent.size() == sizeof *words) { // the usual size, which then needs no call
            std::memcpy(words, sent.data(), sizeof *words);
        } else {
            std::memcpy(words, sent.data(), sent.size());
        }
        const Vertica::VNumeric number(words, column.precision, column.scale);
        return writer.getNumericRef(index).copy(&number);
    }
    case Storage::Date:
        return writer.setDate(index, rows.number<int64_t>());
    case Storage::Time:
        return writer.setTime(index, rows.number<int64_t>());
    case Storage::TimeTz:
        return writer.setTimeTz(index, rows.number<int64_t>());
    case Storage::Timestamp:
        return writer.setTimestamp(index, rows.number<int64_t>());
    case Storage::TimestampTz:
        return writer.setTimestampTz(index, rows.number<int64_t>());
    case Storage::Interval:
        return writer.setInterval(index, rows.number<int64_t>());
    default:
        throw Failure("the sidecar sent a value for a column of an unknown type");
    }
}

// Vertica wants each NULL written, and a wide table's row is mostly those. So they
// are written in runs, with no test for each, between the columns that have a value.
void RowWriter::writeNulls(Vertica::StreamWriter &writer) const {
    size_t index = 0;
    for (size_t word = 0; word < filled.size(); word++) {
        for (uint64_t bits = filled[word]; bits != 0; bits &= bits - 1, index++) {
            for (const size_t next = 64 * word + __builtin_ctzll(bits); index < next; index++) {
                writer.setNull(index);
            }
        }
    }
    for (const size_t width = columns.size(); index < width; index++) {
        writer.setNull(index);
    }
}

size_t RowWriter::write(Bytes rows, Vertica::StreamWriter &writer) {
    const size_t width = columns.size();
    size_t written = 0;
    for (; !rows.empty(); written++) {
        __builtin_prefetch(rows.data() + 1024); // another core wrote them
        filled.assign((width + 63) / 64, 0);
        const size_t values = rows.number<uint16_t>();
        for (size_t n = 0; n < values; n++) {
            const size_t index = rows.number<uint16_t>();
            const uint64_t bit = uint64_t(1) << index % 64;
            if (index >= width || (filled[index / 64] & bit) != 0) {
                throw Failure("the sidecar sent a malformed row");
            }
            filled[index / 64] |= bit;
            writeValue(index, rows, writer);
        }
        if (values < width) {
            writeNulls(writer);
        }
        writer.next();
    }
    return written;
}

} // namespace rowchute
