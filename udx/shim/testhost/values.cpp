#include "values.h"

#include <algorithm>
#include <cstdio>
#include <ctime>

using namespace Vertica;

namespace {

const vint second = 1000000, day = 86400 * second;

template <class... Args> std::string format(const char *pattern, Args... args) {
    char text[64];
    return std::string(text, std::snprintf(text, sizeof text, pattern, args...));
}

std::string date(vint days) {
    const time_t seconds = 946684800 + days * 86400;
    tm t;
    gmtime_r(&seconds, &t);
    return format("%04d-%02d-%02d", t.tm_year + 1900, t.tm_mon + 1, t.tm_mday);
}

std::string timeOfDay(vint micros) {
    const vint s = micros / second;
    std::string text = format("%02lld:%02lld:%02lld.%06lld", s / 3600, s / 60 % 60, s % 60, micros % second);
    text.erase(text.find_last_not_of('0') + 1);
    return text.back() == '.' ? text.substr(0, 8) : text;
}

std::string timestamp(vint micros) {
    const vint rest = (micros % day + day) % day;
    return date((micros - rest) / day) + " " + timeOfDay(rest);
}

std::string zonedTime(vint stored) {
    const vint west = (stored & 0xffffff) - 86400;
    return timeOfDay((stored >> 24) - west * second) +
           format("%c%02lld:%02lld", west > 0 ? '-' : '+', llabs(west) / 3600, llabs(west) / 60 % 60);
}

std::string numeric(std::vector<uint64> words, size_t scale) {
    const bool negative = words[0] >> 63;
    bool carry = true;
    for (auto word = words.rbegin(); negative && word != words.rend(); ++word) {
        *word = ~*word + carry;
        carry = carry && *word == 0;
    }
    std::string text;
    while (text.size() <= scale || std::any_of(words.begin(), words.end(), [](uint64 word) { return word != 0; })) {
        unsigned __int128 rest = 0;
        for (uint64 &word : words) {
            rest = rest << 64 | word;
            word = rest / 10;
            rest %= 10;
        }
        text.insert(text.begin(), '0' + rest);
    }
    if (scale > 0) {
        text.insert(text.size() - scale, ".");
    }
    return negative ? "-" + text : text;
}

std::string hex(const std::string &bytes) {
    std::string text;
    for (unsigned char c : bytes) {
        text += format("%02x", c);
    }
    return text;
}

std::string spell(const VerticaType &type, const StreamWriter::Slot &value) {
    switch (type.family) {
    case Family::Bool: return value.integer ? "true" : "false";
    case Family::Float: return format("%.17g", value.real);
    case Family::Numeric: return numeric(value.words, type.scale);
    case Family::Char: case Family::Varchar: case Family::LongVarchar: return value.text.str();
    case Family::Binary: case Family::Varbinary: case Family::LongVarbinary: return hex(value.text.str());
    case Family::Date: return date(value.integer);
    case Family::Time: return timeOfDay(value.integer);
    case Family::TimeTz: return zonedTime(value.integer);
    case Family::Timestamp: return timestamp(value.integer);
    case Family::TimestampTz: return timestamp(value.integer) + "+00:00";
    default: return std::to_string(value.integer); // an interval's microseconds or months too
    }
}

} // namespace

VerticaType parseType(const std::string &text) {
    // In the order of Family.
    const std::vector<std::string> names = {
        "boolean", "int", "float", "numeric", "char", "varchar", "long varchar", "binary", "varbinary",
        "long varbinary", "date", "time", "timetz", "timestamp", "timestamptz", "interval", "interval year to month", "uuid",
        "row",
    };
    // An interval's range has a bit for each of its fields.
    const int32_t year = 1 << 2, day = 1 << 3, hour = 1 << 10, minute = 1 << 11;
    if (text == "interval year") {
        return {Family::IntervalYM, 0, year};
    } else if (text == "interval day to minute") {
        return {Family::Interval, 0, day | hour | minute};
    }
    const size_t open = std::min(text.find('('), text.size());
    const auto name = std::find(names.begin(), names.end(), text.substr(0, open));
    if (name == names.end()) {
        raise("unknown type %s", text.c_str());
    }
    VerticaType type = {static_cast<Family>(name - names.begin()), -1, 0};
    if (std::sscanf(text.c_str() + open, "(%d,%d", &type.size, &type.scale) < 1 && type.isStringType()) {
        type.size = 80;
    }
    return type;
}

std::string jsonString(const std::string &text) {
    std::string json = "\"";
    for (unsigned char c : text) {
        if (c < ' ' || c == '"' || c == '\\') {
            json += format("\\u%04x", c);
        } else {
            json += c;
        }
    }
    return json + '"';
}

std::string jsonRow(const SizedColumnTypes &types, const std::vector<StreamWriter::Slot> &row) {
    std::string json;
    for (size_t i = 0; i < row.size(); i++) {
        if (row[i].state == StreamWriter::Slot::Set) {
            json += (json.empty() ? "" : ",") + jsonString(types.getColumnName(i)) + ":" +
                    jsonString(spell(types.getColumnType(i), row[i]));
        }
    }
    return "{" + json + "}";
}
