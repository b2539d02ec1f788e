// Flattens XML with expat, streaming.
#include <expat.h>

#include "flatten.h"

struct Flattener {
  Table table;
  std::vector<Node*> open;  // inside a record; null where no column lies below
  std::string text;
  bool wanted = false;
};

static void start(void* data, const char* name, const char** attributes) {
  auto& f = *static_cast<Flattener*>(data);
  Node* node = &f.table.record;
  if (!f.open.empty()) {
    node = f.open.back() ? f.open.back()->children.find(name) : nullptr;
  } else if (node->name != name) {
    return;
  }
  f.open.push_back(node);
  f.wanted = node && node->column >= 0;
  f.text.clear();
  for (; node && *attributes; attributes += 2)
    if (Node* attribute = node->attributes.find(attributes[0])) f.table.add(attribute->column, attributes[1]);
}

static void end(void* data, const char*) {
  auto& f = *static_cast<Flattener*>(data);
  if (f.open.empty()) return;
  if (f.wanted) f.table.add(f.open.back()->column, trim(f.text));
  f.wanted = false;
  f.open.pop_back();
  if (f.open.empty()) f.table.endRow();
}

static void characters(void* data, const char* text, int length) {
  auto& f = *static_cast<Flattener*>(data);
  if (f.wanted) f.text.append(text, length);
}

int main(int argc, char** argv) {
  Flattener f{Table(argc, argv)};
  std::FILE* in = std::fopen(argv[1], "rb");
  if (!in) die("cannot open the input");
  XML_Parser parser = XML_ParserCreate(nullptr);
  XML_SetUserData(parser, &f);
  XML_SetElementHandler(parser, start, end);
  XML_SetCharacterDataHandler(parser, characters);
  constexpr int size = 256 << 10;
  for (int got = size; got == size;) {
    got = std::fread(XML_GetBuffer(parser, size), 1, size, in);
    if (!XML_ParseBuffer(parser, got, got < size)) die(XML_ErrorString(XML_GetErrorCode(parser)));
  }
}
