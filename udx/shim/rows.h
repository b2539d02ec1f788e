// Describes a COPY's columns to the sidecar, and writes the rows that come back.
#ifndef ROWCHUTE_ROWS_H
#define ROWCHUTE_ROWS_H

#include <vector>

#include "Vertica.h"
#include "relay.h"

namespace rowchute {

class RowWriter {
public:
    // Appends the columns to a call, and remembers how each is stored.
    void describe(const Vertica::SizedColumnTypes &types, Payload &call);
    // Returns how many rows it wrote.
    size_t write(Bytes rows, Vertica::StreamWriter &writer);

private:
    enum class Storage { Boolean, Integer, Float, Numeric, String, Date, Time, TimeTz, Timestamp, TimestampTz, Interval, None };
    struct Column {
        Storage storage;
        int32_t precision, scale; // of a NUMERIC
    };

    void writeValue(size_t index, Bytes &rows, Vertica::StreamWriter &writer) const;
    void writeNulls(Vertica::StreamWriter &writer) const;

    std::vector<Column> columns;
    std::vector<uint64_t> filled; // a bit for each column that has a value in this row
};

} // namespace rowchute

#endif
