#include "relay.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#ifndef ROWCHUTE_SOCKET
#define ROWCHUTE_SOCKET "/run/rowchute/udx.sock"
#endif

namespace rowchute {
namespace {

const size_t headerBytes = 5, inboxBytes = 64 << 10, maxFrameBytes = 1 << 30;
const size_t ringBytes = 2 << 20, memoryBytes = 2 * ringBytes;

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

void Bytes::malformed() { throw Failure("the sidecar sent a malformed frame"); }

Relay::Relay(const Payload &call) {
    queue(FrameType::Call, call.bytes.size());
    outbox += call.bytes;
    socket = ::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (socket < 0) {
        throw unreachable(errno);
    }
}

Relay::~Relay() {
    close(socket);
    if (memory) {
        munmap(memory, memoryBytes);
    }
}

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

void Relay::flush() {
    if (outbox.empty() || deaf || !connect()) {
        return;
    }
    const ssize_t n = send(socket, outbox.data(), outbox.size(), MSG_NOSIGNAL);
    // A sidecar that stops listening has its reason waiting to be received.
    deaf = n < 0 && !tryLater();
    outbox.erase(0, n < 0 ? 0 : n);
}

char *Relay::rings() const {
    if (!memory) {
        throw Failure("the sidecar's shared memory did not arrive; this process may be out of file descriptors");
    }
    return memory;
}

size_t Relay::offer(const char *input, size_t size) {
    size_t taken = 0;
    while (ready && taken < size && sent < freed + ringBytes) {
        const size_t n = std::min<uint64_t>({size - taken, freed + ringBytes - sent, ringBytes - sent % ringBytes});
        std::memcpy(rings() + sent % ringBytes, input + taken, n);
        queue(FrameType::DataInRing, n);
        sent += n;
        taken += n;
    }
    return taken;
}

void Relay::endInput() {
    if (ready && !inputEnded) {
        inputEnded = true;
        queue(FrameType::EndOfInput, 0);
    }
}

// Reads from the socket, and maps the memory if its descriptor comes along.
ssize_t Relay::read(char *data, size_t size) {
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    iovec buffer = {data, size};
    msghdr message = {};
    message.msg_iov = &buffer;
    message.msg_iovlen = 1;
    message.msg_control = control;
    message.msg_controllen = sizeof control;
    const ssize_t n = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
    const cmsghdr *attached = n > 0 ? CMSG_FIRSTHDR(&message) : nullptr;
    if (attached && attached->cmsg_type == SCM_RIGHTS && !memory) {
        int file;
        std::memcpy(&file, CMSG_DATA(attached), sizeof file);
        void *mapped = mmap(nullptr, memoryBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        const int error = errno;
        close(file);
        if (mapped == MAP_FAILED) {
            throw Failure("cannot map the sidecar's shared memory: " + std::generic_category().message(error));
        }
        memory = static_cast<char *>(mapped);
    }
    return n;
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
        const ssize_t n = read(inbox.get() + end, capacity - end);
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
    // To give less back would cost system calls, and no payload needs the whole ring.
    if (received - returned >= ringBytes / 4) {
        queue(FrameType::Free, received - returned);
        returned = received;
    }
    for (flush(); connected && fill(headerBytes); flush()) {
        const FrameType type = static_cast<FrameType>(inbox[begin]);
        const size_t size = Bytes(inbox.get() + begin + 1, headerBytes - 1).number<uint32_t>();
        const bool inRing = type == FrameType::DataInRing || type == FrameType::RowsInRing;
        if (size > (inRing ? ringBytes : type == FrameType::Free ? sent - freed : maxFrameBytes)) {
            throw Failure("the sidecar sent a frame that is too large");
        }
        if (type == FrameType::Free) {
            begin += headerBytes;
            freed += size;
            frame = Frame{type, Bytes()};
            return true;
        }
        if (inRing) {
            begin += headerBytes;
            const size_t left = ringBytes - received % ringBytes;
            received += size > left ? left : 0;
            frame.type = type == FrameType::DataInRing ? FrameType::Data : FrameType::Rows;
            frame.payload = Bytes(rings() + ringBytes + received % ringBytes, size);
            received += size;
            return true;
        }
        if (!fill(headerBytes + size)) {
            break;
        }
        frame = Frame{type, Bytes(inbox.get() + begin + headerBytes, size)};
        begin += headerBytes + size;
        switch (type) {
        case FrameType::Memory:
            break;
        case FrameType::Ready:
            ready = true;
            return true;
        case FrameType::Sync:
            queue(FrameType::Taken, 0);
            return true;
        case FrameType::Error:
            throw Failure(frame.payload.str());
        default:
            return true;
        }
    }
    return false;
}

bool Relay::wait(Clock::time_point deadline) {
    const auto left = std::chrono::duration_cast<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (left <= 0) {
        return false;
    }
    const bool sending = !deaf && !outbox.empty();
    pollfd watched = {socket, static_cast<short>(POLLIN | (sending ? POLLOUT : 0)), 0};
    // Until the sidecar's backlog has room, there is nothing to watch.
    poll(&watched, connected ? 1 : 0, left);
    return true;
}

} // namespace rowchute
