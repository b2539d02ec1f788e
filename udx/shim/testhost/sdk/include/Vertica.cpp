#include "Vertica.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>

namespace Vertica {

void raise(const char *format, ...) {
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    throw std::runtime_error(message);
}

void ServerInterface::log(const char *format, ...) {
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    std::fprintf(stderr, "LOG %s %s\n", node.c_str(), line);
}

StreamWriter::StreamWriter(const SizedColumnTypes &types, std::function<void(const std::vector<Slot> &)> take)
    : slots(types.getColumnCount()), take(take) {
    for (size_t i = 0; i < slots.size(); i++) {
        const VerticaType &type = types.getColumnType(i);
        Slot &s = slots[i];
        s.family = type.family;
        s.text = VString(type.isStringType() ? type.size : 0);
        s.words.resize(type.isNumeric() ? type.size / 19 + 1 : 0);
        s.numeric = VNumeric(s.words.data(), type.size, type.scale);
    }
}

bool StreamWriter::next() {
    take(slots);
    rowsWritten++;
    for (Slot &s : slots) {
        if (s.state == Slot::Unset) {
            raise("column %td was left unset", &s - slots.data());
        }
        s.state = Slot::Unset;
    }
    return true;
}

const ParamReader::Value &ParamReader::get(const std::string &name, Family family) const {
    if (!containsParameter(name) || values.at(name).family != family) {
        raise("parameter %s is absent or of another type", name.c_str());
    }
    return values.at(name);
}

void NodeSpecifyingPlanContext::setTargetNodes(const std::vector<std::string> &nodes) {
    for (const std::string &node : nodes) {
        if (std::find(cluster.begin(), cluster.end(), node) == cluster.end()) {
            raise("the plan names the unknown node %s", node.c_str());
        }
    }
    targets = nodes;
}

} // namespace Vertica
