#include "relay.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#ifndef ROWCHUTE_SOCKET
#define ROWCHUTE_SOCKET "/run/rowchute/udx.sock"
#endif

namespace rowchute {
namespace {

const size_t headerBytes = 5, inputFrameBytes = 1 << 20, inboxBytes = 512 << 10, maxFrameBytes = 1 << 30;

// SQL has no say in the path, or it could talk to any socket as the database.
std::string socketPath() {
    const char *path = std::getenv("ROWCHUTE_SOCKET");
    return path && *path ? path : ROWCHUTE_SOCKET;
}

Failure unreachable(int error) {
    return Failure("cannot reach the sidecar at " + socketPath() + ": " +
                   std::generic_category().message(error) +
                   "; start `rowchute serve` on this node, with a sidecar section in its config");
}

bool tryLater() { return errno == EAGAIN || errno == EINTR; }

} // namespace

Relay::Relay(const Payload &call) {
    queue(FrameType::Call, call.bytes.size());
    outbox += call.bytes;
    socket = ::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (socket < 0) {
        throw unreachable(errno);
    }
    // A larger buffer only saves wake-ups, so a refusal does no harm.
    const int bufferBytes = 1 << 20;
    setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &bufferBytes, sizeof bufferBytes);
}

Relay::~Relay() { close(socket); }

bool Relay::connect() {
    if (connected) {
        return true;
    }
    const std::string path = socketPath();
    sockaddr_un address = {};
    address.sun_family = AF_UNIX;
    if (path.size() >= sizeof address.sun_path) {
        throw unreachable(ENAMETOOLONG);
    }
    path.copy(address.sun_path, path.size());
    connected = ::connect(socket, reinterpret_cast<sockaddr *>(&address), sizeof address) == 0;
    if (!connected && !tryLater()) {
        throw unreachable(errno);
    }
    return connected;
}

void Relay::queue(FrameType type, uint32_t size) {
    outbox += static_cast<char>(type);
    outbox.append(reinterpret_cast<const char *>(&size), sizeof size);
}

size_t Relay::send(const char *data, size_t size) {
    if (deaf) {
        return 0;
    }
    const ssize_t n = ::send(socket, data, size, MSG_NOSIGNAL);
    // A sidecar that stops listening has its reason waiting to be received.
    deaf = n < 0 && !tryLater();
    return n < 0 ? 0 : n;
}

bool Relay::flush() {
    if (!outbox.empty() && connect()) {
        outbox.erase(0, send(outbox.data(), outbox.size()));
    }
    return outbox.empty();
}

size_t Relay::offer(const char *input, size_t size) {
    if (!ready || size == 0) {
        return 0;
    }
    if (owed == 0) {
        owed = std::min(size, inputFrameBytes);
        queue(FrameType::Data, owed);
    }
    const size_t n = flush() ? send(input, std::min(size, owed)) : 0;
    owed -= n;
    return n;
}

void Relay::endInput() {
    if (ready && !inputEnded) {
        inputEnded = true;
        queue(FrameType::EndOfInput, 0);
    }
}

// Reads until the inbox holds size bytes, or the socket has no more for now.
bool Relay::fill(size_t size) {
    while (end - begin < size) {
        if (begin == end) {
            begin = end = 0;
        }
        if (size > capacity) {
            capacity = std::max(size + size / 4, inboxBytes);
            std::unique_ptr<char[]> larger(new char[capacity]);
            std::copy(inbox.get() + begin, inbox.get() + end, larger.get());
            inbox = std::move(larger);
            end -= begin;
            begin = 0;
        } else if (begin + size > capacity) {
            std::memmove(inbox.get(), inbox.get() + begin, end - begin);
            end -= begin;
            begin = 0;
        }
        // Reading no further than the next header leaves next to nothing to move.
        const size_t limit = std::min(capacity, begin + size + headerBytes);
        const ssize_t n = recv(socket, inbox.get() + end, limit - end, 0);
        if (n < 0 && tryLater()) {
            return false;
        }
        if (n <= 0) {
            throw Failure("the sidecar went away before the end of the data; see its log");
        }
        end += n;
    }
    return true;
}

bool Relay::receive(Frame &frame) {
    for (flush(); connected && fill(headerBytes); flush()) {
        const size_t size = Bytes(inbox.get() + begin + 1, headerBytes - 1).number<uint32_t>();
        if (size > maxFrameBytes) {
            throw Failure("the sidecar sent a frame of more than 1 GB");
        }
        if (!fill(headerBytes + size)) {
            break;
        }
        frame.type = static_cast<FrameType>(inbox[begin]);
        frame.payload = Bytes(inbox.get() + begin + headerBytes, size);
        begin += headerBytes + size;
        switch (frame.type) {
        case FrameType::Ready:
            ready = true;
            return true;
        case FrameType::Sync:
            queue(FrameType::Taken, 0);
            break;
        case FrameType::Error:
            throw Failure(frame.payload.str());
        default:
            return true;
        }
    }
    return false;
}

bool Relay::wait(bool hasInput, Clock::time_point deadline) {
    const auto left = std::chrono::duration_cast<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (left <= 0) {
        return false;
    }
    const bool sending = !deaf && (!outbox.empty() || (ready && hasInput));
    pollfd watched = {socket, static_cast<short>(POLLIN | (sending ? POLLOUT : 0)), 0};
    // Until the sidecar's backlog has room, there is nothing to watch.
    poll(&watched, connected ? 1 : 0, left);
    return true;
}

} // namespace rowchute
