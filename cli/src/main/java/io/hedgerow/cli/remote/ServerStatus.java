package io.hedgerow.cli.remote;

import io.hedgerow.server.client.Gateway;
import io.hedgerow.server.client.LevelCalls;
import io.hedgerow.server.proto.Member;
import io.hedgerow.server.proto.MemberListRequest;
import io.hedgerow.server.proto.MemberListResponse;
import io.hedgerow.server.proto.StatusRequest;
import io.hedgerow.server.proto.StatusResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What {@code status} learns at the client URLs of {@code serve}. Only the URLs that were given are asked, so that a
 * password goes nowhere else.
 *
 * @param unanswered by URL, why it could not be asked
 */
record ServerStatus(
        String cluster,
        List<Listed> members,
        List<Asked> endpoints,
        Map<String, String> unanswered,
        LevelRow formatLevel) {
    record Listed(String id, String name, String role, List<String> peerUrls, List<String> clientUrls) {
        static Listed of(Member member) {
            String id = Long.toHexString(member.getID());
            return new Listed(
                    id,
                    member.getName().isEmpty() ? id : member.getName(),
                    member.getIsLearner() ? "learner" : "voter",
                    member.getPeerURLsList(),
                    member.getClientURLsList());
        }

        private List<?> cells() {
            return List.of(name, role, String.join(",", peerUrls), String.join(",", clientUrls));
        }
    }

    record Asked(String url, String member, String leader, long revision, long bytes, List<String> errors) {
        private List<?> cells() {
            return List.of(url, member, leader, revision, bytes);
        }
    }

    /** Fails only if no endpoint answers. */
    static ServerStatus of(Gateway servers) throws IOException {
        Map<String, Gateway> byUrl = servers.byEndpoint();
        Map<String, StatusResponse> answers = new LinkedHashMap<>();
        Map<String, String> unanswered = new LinkedHashMap<>();
        Gateway first = null;
        for (Map.Entry<String, Gateway> each : byUrl.entrySet()) {
            try {
                answers.put(each.getKey(), statusOf(each.getValue()));
                if (first == null) first = each.getValue();
            } catch (IOException failure) {
                unanswered.put(each.getKey(), String.valueOf(failure.getMessage()));
            }
        }
        if (first == null)
            throw new IOException(unanswered.values().stream().distinct().collect(Collectors.joining("; ")));
        MemberListResponse list = first.call(
                "cluster/member/list", MemberListRequest.getDefaultInstance(), MemberListResponse.getDefaultInstance());
        List<Listed> members = list.getMembersList().stream().map(Listed::of).toList();
        List<Asked> endpoints = new ArrayList<>();
        answers.forEach((url, status) -> endpoints.add(new Asked(
                url,
                nameOf(status.getHeader().getMemberId(), members),
                nameOf(status.getLeader(), members),
                status.getHeader().getRevision(),
                status.getDbSize(),
                status.getErrorsList())));
        return new ServerStatus(
                Long.toHexString(list.getHeader().getClusterId()),
                members,
                endpoints,
                unanswered,
                LevelRow.of(new LevelCalls(first).read()));
    }

    private static StatusResponse statusOf(Gateway server) throws IOException {
        return server.call(
                "maintenance/status", StatusRequest.getDefaultInstance(), StatusResponse.getDefaultInstance());
    }

    private static String nameOf(long id, List<Listed> members) {
        String hex = Long.toHexString(id);
        return members.stream()
                .filter(member -> member.id.equals(hex))
                .map(Listed::name)
                .findAny()
                .orElse(id == 0 ? "none" : hex);
    }

    List<String> lines() {
        List<String> lines = new ArrayList<>(List.of("Cluster " + cluster + ":"));
        lines.addAll(Printer.table(
                "MEMBER ROLE PEER-URLS CLIENT-URLS", members.stream().map(Listed::cells)));
        lines.add("");
        lines.addAll(Printer.table(
                "ENDPOINT MEMBER LEADER REVISION BYTES", endpoints.stream().map(Asked::cells)));
        for (Asked asked : endpoints) asked.errors.forEach(error -> lines.add(asked.member + ": " + error));
        unanswered.forEach((url, why) -> lines.add(url + " could not be asked: " + why));
        lines.add("");
        lines.add(formatLevel.sentence());
        return lines;
    }
}
