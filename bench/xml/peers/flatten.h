// What the expat and pugixml peers share: a tree of the wanted columns, and rows
// written as `rowchute rows --types text` writes them.
//
// usage: PEER FILE RECORD PATH...    where a PATH is a/b, a/@k or @k
//
// The peers leave out what the benchmark's inputs do not need, such as namespaces,
// mixed content and empty slots in lists, which only helps them.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

[[noreturn]] inline void die(const char* what) {
  std::fprintf(stderr, "%s\n", what);
  std::exit(1);
}

struct Node;

// Names finds a child by name. It first tries the one after the last it found,
// since records mostly keep one order.
class Names {
 public:
  Node* add(const std::string& name);
  Node* find(const char* name);

 private:
  std::vector<std::unique_ptr<Node>> nodes;
  std::unordered_map<std::string_view, size_t> index;
  size_t next = 0;
};

struct Node {
  std::string name;
  int column = -1;
  Names children, attributes;
};

inline Node* Names::add(const std::string& name) {
  if (Node* known = find(name.c_str())) return known;
  nodes.push_back(std::make_unique<Node>());
  nodes.back()->name = name;
  index[nodes.back()->name] = nodes.size() - 1;
  return nodes.back().get();
}

inline Node* Names::find(const char* name) {
  if (next >= nodes.size()) next = 0;
  if (nodes.empty()) return nullptr;
  if (std::strcmp(nodes[next]->name.c_str(), name) != 0) {
    auto found = index.find(name);
    if (found == index.end()) return nullptr;
    next = found->second;
  }
  return nodes[next++].get();
}

class Table {
 public:
  Node record;

  Table(int argc, char** argv) {
    if (argc < 4) die("usage: PEER FILE RECORD PATH...");
    record.name = argv[2];
    for (int i = 3; i < argc; i++) {
      Node* node = &record;
      for (char* step = std::strtok(argv[i], "/"); step; step = std::strtok(nullptr, "/"))
        node = *step == '@' ? node->attributes.add(step + 1) : node->children.add(step);
      node->column = i - 3;
    }
    cells.resize(argc - 3);
  }

  ~Table() { flush(); }

  void add(int column, std::string_view value) {
    Cell& cell = cells[column];
    if (cell.present) cell.text += ',';
    cell.text += value;
    cell.present = true;
  }

  void endRow() {
    for (Cell& cell : cells) {
      if (cell.present) {
        out += '\'';
        escape(cell.text);
        out += '\'';
        cell.text.clear();
        cell.present = false;
      }
      out += '|';
    }
    out.back() = '\n';
    if (out.size() >= 256 << 10) flush();
  }

 private:
  struct Cell {
    std::string text;
    bool present = false;
  };
  std::vector<Cell> cells;
  std::string out;

  void escape(const std::string& text) {
    for (const char* rest = text.c_str();;) {
      size_t plain = std::strcspn(rest, "\\|\n'");  // vectorised by the C library
      out.append(rest, plain);
      if (!rest[plain]) return;
      out += '\\';
      out += rest[plain];
      rest += plain + 1;
    }
  }

  void flush() {
    if (std::fwrite(out.data(), 1, out.size(), stdout) != out.size()) die("cannot write");
    out.clear();
  }
};

inline std::string_view trim(std::string_view text) {
  auto blank = [](char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}
