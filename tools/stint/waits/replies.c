/* Tells a request that awaits its reply from a subscription, by which end of the connection sent data last.
 */
#include "watched.h"

#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <unistd.h>

/* The kernel finds one connection by its addresses at once, and lets anyone ask: see sock_diag(7). */
static bool read_tcp_info(const tcp_connection *connection, struct tcp_info *info) {
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } request = {
        {.nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
        {.sdiag_family = (uint8_t)connection->family,
         .sdiag_protocol = IPPROTO_TCP,
         .idiag_ext = 1 << (INET_DIAG_INFO - 1),
         .id = {.idiag_sport = connection->own.port,
                .idiag_dport = connection->peer.port,
                .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg body;
        char attributes[2048];
    } reply;
    memcpy(request.body.id.idiag_src, connection->own.address, sizeof connection->own.address);
    memcpy(request.body.id.idiag_dst, connection->peer.address, sizeof connection->peer.address);
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, NETLINK_SOCK_DIAG);
    if (kernel < 0) return false;
    ssize_t size = write(kernel, &request, sizeof request) < 0 ? 0 : read(kernel, &reply, sizeof reply);
    close(kernel);
    size -= (ssize_t)(sizeof reply - sizeof reply.attributes);
    if (size <= 0 || reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY) return false;
    struct rtattr attribute;
    for (size_t at = 0; at + sizeof attribute <= (size_t)size; at += RTA_ALIGN(attribute.rta_len)) {
        memcpy(&attribute, reply.attributes + at, sizeof attribute);
        if (attribute.rta_len < sizeof attribute || at + attribute.rta_len > (size_t)size) break;
        if (attribute.rta_type != INET_DIAG_INFO) continue;
        size_t length = attribute.rta_len - sizeof attribute;
        memcpy(info, reply.attributes + at + sizeof attribute, length < sizeof *info ? length : sizeof *info);
        return true;
    }
    return false;
}

/* The ages are in the kernel's ticks. Where both ends spoke within one, the segments since the last wait
 * decide. If each end has had its turn, things stand as they did. */
bool is_owed_reply(tcp_connection *connection) {
    struct tcp_info info = {0};
    if (!connection->family || !read_tcp_info(connection, &info)) return true;
    uint32_t sent = info.tcpi_data_segs_out - connection->segments_out,
             received = info.tcpi_data_segs_in - connection->segments_in;
    if (info.tcpi_last_data_sent != info.tcpi_last_data_recv)
        connection->is_owed_reply = info.tcpi_last_data_sent < info.tcpi_last_data_recv;
    else if (sent > received)
        connection->is_owed_reply = true;
    else if (received && !sent)
        connection->is_owed_reply = false;
    connection->segments_out = info.tcpi_data_segs_out;
    connection->segments_in = info.tcpi_data_segs_in;
    return connection->is_owed_reply;
}
