#include "call.h"

#include <algorithm>
#include <cstdio>

using namespace Vertica;

namespace rowchute {
namespace {

// Vertica can cancel a statement only between calls to process.
const std::chrono::milliseconds turn(100);
// The sidecar gives up on a short call well before this.
const std::chrono::minutes patience(2);

// Returns false for NULL, which counts as not given.
bool spell(ParamReader &reader, const Parameter &parameter, std::string &text) {
    switch (parameter.type) {
    case Integer: {
        const vint value = reader.getIntRef(parameter.name);
        text = std::to_string(value);
        return value != vint_null;
    }
    case Number: {
        const vfloat value = reader.getFloatRef(parameter.name);
        char digits[32];
        text.assign(digits, std::snprintf(digits, sizeof digits, "%.17g", value));
        return !vfloatIsNull(value);
    }
    case Boolean: {
        const vbool value = reader.getBoolRef(parameter.name);
        text = value ? "true" : "false";
        return value != vbool_null;
    }
    default:
        const VString &value = reader.getStringRef(parameter.name);
        if (value.isNull()) {
            return false;
        }
        text = value.str();
        return true;
    }
}

void logLine(ServerInterface &server, const Bytes &line) { server.log("rowchute: %s", line.str().c_str()); }

} // namespace

void Signature::declare(SizedColumnTypes &types) const {
    for (const Parameter &parameter : parameters) {
        switch (parameter.type) {
        case Integer:
            types.addInt(parameter.name);
            break;
        case Number:
            types.addFloat(parameter.name);
            break;
        case Boolean:
            types.addBool(parameter.name);
            break;
        default:
            types.addVarchar(65000, parameter.name);
        }
    }
}

Payload Signature::call(ServerInterface &server, bool plan, const std::vector<std::string> &list) const {
    Payload call;
    call.number(protocolVersion);
    call.number(plan);
    call.text(name);
    call.text(server.getCurrentNodeName());
    call.text(server.getLocale());
    call.number(list.size());
    for (const std::string &item : list) {
        call.text(item);
    }
    ParamReader reader = server.getParamReader();
    Payload given;
    uint32_t count = 0;
    for (const Parameter &parameter : parameters) {
        std::string value;
        if (reader.containsParameter(parameter.name) && spell(reader, parameter, value)) {
            given.text(parameter.name);
            given.text(value);
            count++;
        }
    }
    call.number(count);
    call.bytes += given.bytes;
    return call;
}

void guarded(const Signature &signature, const std::function<void()> &step) {
    try {
        step();
    } catch (const Failure &error) {
        vt_report_error(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION, "%s: %s", signature.name, error.what());
    }
}

std::string ask(ServerInterface &server, const Signature &signature, bool plan, const std::vector<std::string> &list) {
    std::string answer;
    guarded(signature, [&] {
        Payload call = signature.call(server, plan, list);
        call.number(0);
        Relay relay(call);
        const auto deadline = Relay::Clock::now() + patience;
        for (Frame frame;;) {
            if (!relay.receive(frame)) {
                if (Relay::Clock::now() > deadline) {
                    throw Failure("the sidecar does not answer; see its log");
                }
                relay.wait(Relay::Clock::now() + turn);
            } else if (frame.type == FrameType::Done) {
                return;
            } else if (frame.type == FrameType::Log) {
                logLine(server, frame.payload);
            } else {
                answer += frame.payload.str();
            }
        }
    });
    return answer;
}

void Stream::open(const Payload &call) {
    close();
    done = false;
    guarded(signature, [&] { relay.reset(new Relay(call)); });
}

void Stream::close() {
    unwritten = Bytes();
    relay.reset();
}

StreamState Stream::process(ServerInterface &server, DataBuffer *input, bool inputEnds, DataBuffer *output,
                            const RowHandler &handler) {
    StreamState state = DONE;
    try {
        guarded(signature, [&] { state = pump(server, input, inputEnds, output, handler); });
    } catch (...) {
        close(); // destroy may never come
        throw;
    }
    return state;
}

StreamState Stream::pump(ServerInterface &server, DataBuffer *input, bool inputEnds, DataBuffer *output,
                         const RowHandler &handler) {
    if (!relay) {
        throw Failure("the call has already ended");
    }
    const auto deadline = Relay::Clock::now() + turn;
    while (!done) {
        if (!unwritten.empty()) {
            const size_t n = std::min(unwritten.size(), output->size - output->offset);
            std::copy_n(unwritten.take(n), n, output->buf + output->offset);
            output->offset += n;
            if (!unwritten.empty()) {
                return OUTPUT_NEEDED;
            }
        }
        if (input) {
            input->offset += relay->offer(input->buf + input->offset, input->size - input->offset);
        }
        const bool hasInput = input && input->offset < input->size;
        if (!hasInput && inputEnds) {
            relay->endInput();
        }
        Frame frame;
        if (!relay->receive(frame)) {
            if (!hasInput && !inputEnds) {
                return INPUT_NEEDED;
            }
            if (!relay->wait(deadline)) {
                return KEEP_GOING;
            }
        } else if (frame.type == FrameType::Done) {
            done = true;
        } else if (frame.type == FrameType::Log) {
            logLine(server, frame.payload);
        } else if (frame.type == FrameType::Ready || frame.type == FrameType::Free) {
            continue; // there is room for input
        } else if (frame.type == FrameType::Sync) {
            return KEEP_GOING; // only the next call shows that the statement is not cancelled
        } else if (frame.type == FrameType::Data && output) {
            unwritten = frame.payload;
        } else if (!handler || (frame.type != FrameType::Rows && frame.type != FrameType::Reject)) {
            throw Failure("the sidecar sent an unexpected frame");
        } else if (handler(frame)) {
            return REJECT;
        } else if (Relay::Clock::now() > deadline) {
            return KEEP_GOING;
        }
    }
    if (input) {
        input->offset = input->size; // a row limit can end the call early
    }
    return DONE;
}

} // namespace rowchute
