// Reads SQL type names, and spells stored values, with no help from rowchute.
#ifndef ROWCHUTE_TESTHOST_VALUES_H
#define ROWCHUTE_TESTHOST_VALUES_H

#include "Vertica.h"

// Reads a type such as numeric(12,2).
Vertica::VerticaType parseType(const std::string &text);
std::string jsonString(const std::string &text);
// Spells a row as a JSON object of strings, with NULLs left out.
std::string jsonRow(const Vertica::SizedColumnTypes &types, const std::vector<Vertica::StreamWriter::Slot> &row);

#endif
