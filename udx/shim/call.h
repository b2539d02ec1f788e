// What the four kinds of function share: starting a call, and moving its frames.
#ifndef ROWCHUTE_CALL_H
#define ROWCHUTE_CALL_H

#include <functional>
#include <vector>

#include "Vertica.h"
#include "relay.h"

namespace rowchute {

enum ParameterType { Text, Integer, Number, Boolean };

struct Parameter {
    const char *name;
    ParameterType type;
};

// Signature is a SQL function's name and parameters, from functions.inc.
struct Signature {
    const char *name;
    std::vector<Parameter> parameters;

    void declare(Vertica::SizedColumnTypes &types) const;
    // Starts a call's payload, which the columns must then complete. The list is
    // the cluster's nodes for a plan, the chosen nodes for a source, and the
    // arguments for a scalar function.
    Payload call(Vertica::ServerInterface &server, bool plan, const std::vector<std::string> &list) const;
};

// Runs a step, and turns the relay's failure into an error of the statement.
void guarded(const Signature &signature, const std::function<void()> &step);

// Makes a short call that has no input and no columns, and returns its data.
std::string ask(Vertica::ServerInterface &server, const Signature &signature, bool plan,
                const std::vector<std::string> &list);

// Stream is one call that lasts from setup to destroy.
class Stream {
public:
    // Takes a Rows or Reject frame, and says whether to return REJECT.
    typedef std::function<bool(const Frame &)> RowHandler;

    explicit Stream(const Signature &signature) : signature(signature) {}

    void open(const Payload &call);
    void close();
    // Does the work of one call to process. A source has no input, and a parser
    // has a handler in place of an output.
    Vertica::StreamState process(Vertica::ServerInterface &server, Vertica::DataBuffer *input, bool inputEnds,
                                 Vertica::DataBuffer *output, const RowHandler &handler);

    const Signature &signature;

private:
    Vertica::StreamState pump(Vertica::ServerInterface &server, Vertica::DataBuffer *input, bool inputEnds,
                              Vertica::DataBuffer *output, const RowHandler &handler);

    std::unique_ptr<Relay> relay;
    Bytes unwritten; // of a Data frame that the output had no room for
    bool done = false;
};

} // namespace rowchute

#endif
