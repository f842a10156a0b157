#include "server/listener.h"

#include "core/base/macros.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { HEALTH_SECONDS = 2 }; // for each of connecting, asking, and the answer

static bool listen_at(int socket, const struct addrinfo *address) {
    const int on = 1;
    return fcntl(socket, F_SETFL, O_NONBLOCK) == 0 &&
           setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
           bind(socket, address->ai_addr, address->ai_addrlen) == 0 &&
           listen(socket, SOMAXCONN) == 0;
}

static bool connect_to(int socket, const struct addrinfo *address) {
    const struct timeval patience = {.tv_sec = HEALTH_SECONDS};
    return setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0 &&
           setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0 &&
           connect(socket, address->ai_addr, address->ai_addrlen) == 0;
}

// Tries each of the host's addresses. A NULL host is loopback.
static int open_socket(const char *host, int port, bool (*set_up)(int, const struct addrinfo *),
                       struct error *error) {
    char service[8];
    snprintf(service, sizeof service, "%d", port);
    const struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    struct addrinfo *addresses = NULL;
    int unknown = getaddrinfo(host, service, &hints, &addresses);
    if (unknown) {
        error_set(error, ERROR_SYSTEM, "%s", gai_strerror(unknown));
        return -1;
    }
    int opened = -1;
    for (const struct addrinfo *at = addresses; at && opened < 0; at = at->ai_next) {
        opened = socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (opened >= 0 && set_up(opened, at))
            break;
        error_set(error, ERROR_SYSTEM, "%s", strerror(errno == EINPROGRESS ? ETIMEDOUT : errno));
        if (opened >= 0)
            close(opened);
        opened = -1;
    }
    freeaddrinfo(addresses);
    return opened;
}

static void describe(int listener, char *url, size_t url_size) {
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[64] = "", port[8] = "";
    if (getsockname(listener, (struct sockaddr *)&address, &size) == 0)
        getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(url, url_size, strchr(host, ':') ? "http://[%s]:%s" : "http://%s:%s", host, port);
}

int listener_open(const char *host, int port, char *url, size_t url_size, struct error *error) {
    int listener = open_socket(host, port, listen_at, error);
    if (listener < 0)
        error_prefix(error, "cannot listen on %s, port %d", host, port);
    else
        describe(listener, url, url_size);
    return listener;
}

// The filter sees each segment from its TCP header on, and drops those that open a connection.
void listener_ignore_newcomers(int listener) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_B | BPF_ABS, offsetof(struct tcphdr, th_flags)),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, TH_SYN, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, 0),
        BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
    };
    const struct sock_fprog filter = {COUNT(steps), steps};
    setsockopt(listener, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter);
}

bool listener_has_backlog(int listener) {
    return poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, 0) > 0;
}

bool listener_check_health(const char *host, int port, struct error *error) {
    const char *reachable = strcmp(host, "0.0.0.0") == 0 ? "127.0.0.1"
                            : strcmp(host, "::") == 0    ? NULL
                                                         : host;
    int socket = open_socket(reachable, port, connect_to, error);
    if (socket < 0)
        return error_prefix(error, "cannot reach %s, port %d", host, port);
    static const char question[] = "GET /health/ready HTTP/1.0\r\n\r\n";
    char reply[2048] = "";
    if (send(socket, question, strlen(question), MSG_NOSIGNAL) > 0)
        recv(socket, reply, sizeof reply - 1, MSG_WAITALL);
    close(socket);
    reply[strcspn(reply, "\r\n")] = '\0';
    return strstr(reply, " 200 ") ||
           error_set(error, ERROR_SYSTEM, "not ready: %s", *reply ? reply : "no answer");
}
