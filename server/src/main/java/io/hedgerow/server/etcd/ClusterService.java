package io.hedgerow.server.etcd;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Member;
import io.hedgerow.server.http.HostAndPort;
import io.hedgerow.server.proto.MemberAddRequest;
import io.hedgerow.server.proto.MemberAddResponse;
import io.hedgerow.server.proto.MemberListRequest;
import io.hedgerow.server.proto.MemberListResponse;
import io.hedgerow.server.proto.MemberPromoteRequest;
import io.hedgerow.server.proto.MemberPromoteResponse;
import io.hedgerow.server.proto.MemberRemoveRequest;
import io.hedgerow.server.proto.MemberRemoveResponse;
import io.hedgerow.server.proto.MemberUpdateRequest;
import io.hedgerow.server.proto.MemberUpdateResponse;
import io.hedgerow.server.rpc.Code;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Listing and changing the members. */
record ClusterService(Backend backend) {
    Service service() {
        return new Service("etcdserverpb.Cluster")
                .unary("MemberList", MemberListRequest.getDefaultInstance(), this::list, "cluster/member/list")
                .unary("MemberAdd", MemberAddRequest.getDefaultInstance(), this::add, "cluster/member/add")
                .unary("MemberRemove", MemberRemoveRequest.getDefaultInstance(), this::remove, "cluster/member/remove")
                .unary("MemberUpdate", MemberUpdateRequest.getDefaultInstance(), this::update, "cluster/member/update")
                .unary(
                        "MemberPromote",
                        MemberPromoteRequest.getDefaultInstance(),
                        this::promote,
                        "cluster/member/promote");
    }

    private CompletableFuture<MemberListResponse> list(MemberListRequest request) {
        var members = request.getLinearizable()
                ? backend.cluster().freshMembers().thenCompose(fresh -> describe(fresh, Consistency.LINEARIZABLE))
                : describeKnown();
        return members.thenApply(all -> MemberListResponse.newBuilder()
                .setHeader(backend.header())
                .addAllMembers(all)
                .build());
    }

    private CompletableFuture<MemberAddResponse> add(MemberAddRequest request) {
        String address = addressIn(request.getPeerURLsList());
        Member.Role role = request.getIsLearner() ? Member.Role.LEARNER : Member.Role.VOTER;
        return backend.cluster()
                .freshMembers()
                .thenCompose(members -> {
                    requireUnused(address, members, 0);
                    return backend.cluster().add("", address, role);
                })
                .thenCompose(added -> describeKnown()
                        .thenApply(all -> MemberAddResponse.newBuilder()
                                .setHeader(backend.header())
                                .setMember(describe(added, Map.of()))
                                .addAllMembers(all)
                                .build()));
    }

    private CompletableFuture<MemberRemoveResponse> remove(MemberRemoveRequest request) {
        // Described beforehand, since a member that removes itself can answer nothing afterwards.
        return describeKnown()
                .thenCompose(before -> find(request.getID())
                        .thenCompose(member -> backend.cluster().remove(nameOf(member)))
                        .thenApply(done -> MemberRemoveResponse.newBuilder()
                                .setHeader(backend.header())
                                .addAllMembers(before.stream()
                                        .filter(member -> member.getID() != request.getID())
                                        .toList())
                                .build()));
    }

    private CompletableFuture<MemberUpdateResponse> update(MemberUpdateRequest request) {
        String address = addressIn(request.getPeerURLsList());
        return find(request.getID())
                .thenCompose(member -> {
                    requireUnused(address, backend.cluster().members(), member.id());
                    return backend.cluster().updateAddress(nameOf(member), address);
                })
                .thenCompose(done -> describeKnown())
                .thenApply(all -> MemberUpdateResponse.newBuilder()
                        .setHeader(backend.header())
                        .addAllMembers(all)
                        .build());
    }

    private CompletableFuture<MemberPromoteResponse> promote(MemberPromoteRequest request) {
        return find(request.getID())
                .thenCompose(member -> {
                    if (member.role() != Member.Role.LEARNER) throw Errors.NOT_LEARNER;
                    if (!member.started()) throw Errors.LEARNER_NOT_READY;
                    return backend.cluster().promote(member.name());
                })
                .thenCompose(done -> describeKnown())
                .thenApply(all -> MemberPromoteResponse.newBuilder()
                        .setHeader(backend.header())
                        .addAllMembers(all)
                        .build());
    }

    /** A member that was added through this API has no name until it starts, and goes by its id. */
    private static String nameOf(Member member) {
        return member.name().isEmpty() ? Long.toHexString(member.id()) : member.name();
    }

    private CompletableFuture<Member> find(long id) {
        return backend.cluster()
                .freshMembers()
                .thenApply(members -> members.stream()
                        .filter(member -> member.id() == id)
                        .findAny()
                        .orElseThrow(() -> Errors.MEMBER_NOT_FOUND));
    }

    private CompletableFuture<List<io.hedgerow.server.proto.Member>> describeKnown() {
        return describe(backend.cluster().members(), Consistency.STALE);
    }

    private CompletableFuture<List<io.hedgerow.server.proto.Member>> describe(
            List<Member> members, Consistency consistency) {
        return ClientUrls.recorded(backend, consistency)
                .thenApply(urls ->
                        members.stream().map(member -> describe(member, urls)).toList());
    }

    private io.hedgerow.server.proto.Member describe(Member member, Map<Long, List<String>> clientUrls) {
        boolean self = member.id() == backend.memberId();
        return io.hedgerow.server.proto.Member.newBuilder()
                .setID(member.id())
                .setName(member.started() ? member.name() : "")
                .addPeerURLs(backend.settings().peerScheme() + "://" + member.address())
                .addAllClientURLs(
                        self ? backend.settings().clientUrls() : clientUrls.getOrDefault(member.id(), List.of()))
                // etcd's clients count the rest toward a quorum, and send them calls. A witness is good for neither.
                .setIsLearner(member.role() != Member.Role.VOTER)
                .build();
    }

    private static void requireUnused(String address, List<Member> members, long exceptBy) {
        if (members.stream()
                .anyMatch(member -> member.id() != exceptBy && member.address().equals(address))) {
            throw Errors.PEER_URL_EXISTS;
        }
    }

    private String addressIn(List<String> urls) {
        if (urls.isEmpty()) throw Errors.BAD_MEMBER_URLS;
        if (urls.size() > 1) throw Code.INVALID_ARGUMENT.because("hedgerow: a member has one peer URL");
        try {
            URI url = new URI(urls.get(0));
            HostAndPort place = HostAndPort.of(url).orElseThrow(() -> Errors.BAD_MEMBER_URLS);
            if (url.getScheme() == null || place.port() < 1) throw Errors.BAD_MEMBER_URLS;
            if (!url.getScheme().equals(backend.settings().peerScheme())) {
                throw Code.INVALID_ARGUMENT.because("hedgerow: this cluster's peer URLs start with "
                        + backend.settings().peerScheme() + "://");
            }
            return place.host() + ":" + place.port();
        } catch (URISyntaxException malformed) {
            throw Errors.BAD_MEMBER_URLS;
        }
    }
}
