// One call to the sidecar, over its Unix socket. The Go package
// internal/sidecar/wire describes the protocol.
#ifndef ROWCHUTE_RELAY_H
#define ROWCHUTE_RELAY_H

#include <chrono>
#include <cstdint>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>

#include <sys/types.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the protocol's numbers are copied as they are, and are little-endian"
#endif

namespace rowchute {

const uint32_t protocolVersion = 1;

enum class FrameType : char {
    Call = 'C', Data = 'D', DataInRing = 'd', RowsInRing = 'r', Free = 'F', EndOfInput = 'E', Taken = 'T',
    Memory = 'M', Ready = 'G', Rows = 'R', Reject = 'J', Log = 'L', Sync = 'S', Done = 'Z', Error = 'X',
};

// Failure has a type of its own so that Vertica's exceptions pass by untouched.
struct Failure : std::runtime_error {
    explicit Failure(const std::string &message) : std::runtime_error(message) {}
};

// Bytes is a range that is read from its front, never past its end.
class Bytes {
public:
    Bytes(const char *data = nullptr, size_t size = 0) : at(data), end(data + size) {}

    const char *data() const { return at; }
    size_t size() const { return end - at; }
    bool empty() const { return at == end; }
    std::string str() const { return std::string(at, end); }

    const char *take(size_t n) {
        if (n > size()) {
            malformed();
        }
        at += n;
        return at - n;
    }
    template <class T> T number() {
        T value;
        std::memcpy(&value, take(sizeof value), sizeof value);
        return value;
    }
    Bytes text() {
        const size_t n = number<uint32_t>();
        return Bytes(take(n), n);
    }

private:
    [[noreturn]] static void malformed();

    const char *at, *end;
};

// Payload builds a frame's contents.
struct Payload {
    std::string bytes;

    void number(uint32_t n) { bytes.append(reinterpret_cast<const char *>(&n), sizeof n); }
    void text(const std::string &s) {
        number(s.size());
        bytes += s;
    }
};

struct Frame {
    FrameType type;
    Bytes payload;
};

// Relay blocks only in wait. Failures are thrown as Failure.
class Relay {
public:
    typedef std::chrono::steady_clock Clock;

    explicit Relay(const Payload &call);
    // Closing the socket is what cancels the call.
    ~Relay();
    Relay(const Relay &) = delete;
    Relay &operator=(const Relay &) = delete;

    // Sends what there is room for of the input, and returns how much that was.
    size_t offer(const char *input, size_t size);
    // Marks the end of the input, once all of it has been taken.
    void endInput();
    // Returns the next frame that may give the caller something to do, if one has
    // come. Its payload lasts until the next call, which is also what answers a Sync.
    bool receive(Frame &frame);
    // Waits until there may be something to do; false once the deadline is past.
    bool wait(Clock::time_point deadline);

private:
    void queue(FrameType type, uint32_t size);
    void flush();
    bool connect();
    bool fill(size_t size);
    ssize_t read(char *data, size_t size);
    char *rings() const;

    int socket;
    bool connected = false, ready = false, inputEnded = false, deaf = false;
    std::string outbox;
    char *memory = nullptr;
    // These count the bytes that have passed through the shim's ring and the sidecar's.
    uint64_t sent = 0, freed = 0, received = 0, returned = 0;
    std::unique_ptr<char[]> inbox;
    size_t capacity = 0, begin = 0, end = 0;
};

} // namespace rowchute

#endif
