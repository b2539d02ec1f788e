// Writes chosen tags of a FIX log as rows for Vertica's COPY, using QuickFIX.
//
//   quickfix LOG TAG,TAG,... [DICTIONARY]
//
// Like rowchute, it checks each BodyLength and CheckSum, and joins a group's
// members with one slot per entry. Only groups need the dictionary, so a log
// without them is read faster without it.
#include <quickfix/DataDictionary.h>
#include <quickfix/Message.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

namespace {

struct Column {
  std::string text;
  size_t slots = 0;  // of text, which is NULL while there are none
  size_t width = 0;  // the slots that it must end up with
};

std::vector<Column> columns;
std::vector<int> columnOf(10000, -1);  // by tag

void pad(Column& c, size_t slots) {
  for (; c.slots < slots; c.slots++) {
    if (c.slots > 0) c.text += ',';
  }
}

void collect(const FIX::FieldMap& fields, size_t entry, size_t entries) {
  for (const FIX::FieldBase& field : fields) {
    size_t tag = field.getTag();
    if (tag >= columnOf.size() || columnOf[tag] < 0) continue;
    Column& c = columns[columnOf[tag]];
    pad(c, entry + 1);
    c.text += field.getString();
    c.width = entries;
  }
  for (auto group = fields.g_begin(); group != fields.g_end(); ++group) {
    for (size_t i = 0; i < group->second.size(); i++) collect(*group->second[i], i, group->second.size());
  }
}

void appendRow(std::string& out) {
  for (Column& c : columns) {
    if (c.slots > 0) {
      pad(c, c.width);
      out += '\'';
      size_t done = 0;
      for (size_t i = 0; i < c.text.size(); i++) {
        char byte = c.text[i];
        if (byte == '\\' || byte == '|' || byte == '\'') {
          out.append(c.text, done, i - done) += '\\';
          done = i;
        }
      }
      out.append(c.text, done, std::string::npos) += '\'';
      c.text.clear();
      c.slots = 0;
    }
    out += '|';
  }
  out.back() = '\n';
}

}  // namespace

int main(int argc, char** argv) {
  FILE* in = argc >= 3 ? std::fopen(argv[1], "r") : nullptr;
  if (!in) {
    std::fputs("usage: quickfix LOG TAG,TAG,... [DICTIONARY]\n", stderr);
    return 2;
  }
  static char buffer[1 << 18];
  std::setvbuf(in, buffer, _IOFBF, sizeof buffer);
  std::istringstream tags(argv[2]);
  for (std::string tag; std::getline(tags, tag, ',');) {
    columnOf.at(std::stoi(tag)) = columns.size();
    columns.emplace_back();
  }
  std::unique_ptr<FIX::DataDictionary> dictionary;
  if (argc > 3) dictionary.reset(new FIX::DataDictionary(argv[3]));

  // Splitting lines is quicker than FIX::Parser, and one Message serves for all.
  FIX::Message message;
  std::string text, out;
  char* line = nullptr;
  size_t capacity = 0;
  for (ssize_t n; (n = getline(&line, &capacity, in)) > 0;) {
    text.assign(line, n - 1);
    message.setString(text, true, dictionary.get());
    collect(message.getHeader(), 0, 1);
    collect(message, 0, 1);
    collect(message.getTrailer(), 0, 1);
    appendRow(out);
    if (out.size() >= sizeof buffer) {
      std::fwrite(out.data(), 1, out.size(), stdout);
      out.clear();
    }
  }
  std::fwrite(out.data(), 1, out.size(), stdout);
  return std::fflush(stdout) != 0;
}
