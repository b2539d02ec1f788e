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
        uint64_t lastRow; // the last row that had a value here
    };

    void writeValue(size_t index, Bytes &rows, Vertica::StreamWriter &writer) const;

    std::vector<Column> columns;
    uint64_t row = 0;
};

} // namespace rowchute

#endif
