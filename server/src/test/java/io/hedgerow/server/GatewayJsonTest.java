package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The gateway reads JSON as a real etcd's does. Requests are a path and a body, written with ' for ". */
class GatewayJsonTest {
    private static Solo solo;
    private static RealEtcd etcd;

    @BeforeAll
    static void start(@TempDir Path dir) throws Exception {
        etcd = new RealEtcd(dir);
        solo = new Solo(dir);
        for (Grpc server : new Grpc[] {etcd.grpc, solo.grpc}) {
            server.put("a", "b");
            server.put("b", "a");
        }
    }

    @AfterAll
    static void stop() {
        if (solo != null) solo.close();
        if (etcd != null) etcd.close();
    }

    static Stream<String> refused() {
        return Stream.of(
                        comparisons(
                                "'result':'NOTEQUAL'",
                                "'result':'not_equal'",
                                "'result':''",
                                "'result':'3'",
                                "'result':3.5",
                                "'result':true",
                                "'result':['NOT_EQUAL']",
                                "'result':4294967299",
                                "'target':'VAL'"),
                        ranges(
                                "'sort_order':'DESC'",
                                "'limit':1.0",
                                "'limit':1e0",
                                "'limit':'+1'",
                                "'limit':'01'",
                                "'limit':[1]",
                                "'limit':9223372036854775808",
                                "'count_only':'true'",
                                "'count_only':[true]"),
                        keys("'foo'", "'user-key'", "'YQ'", "'YQ='", "'YQ==YQ=='", "1234", "true", "['YQ==']"),
                        Stream.of(
                                "kv/txn {'compare':{'key':'YQ=='}}",
                                "kv/txn {'success':[[{'request_range':{'key':'YQ=='}}]]}",
                                "kv/txn {'success':[{'request_range':[{'key':'YQ=='}]}]}",
                                "lease/revoke {'ID':7.587869e18}",
                                "cluster/member/remove {'ID':-1}",
                                "cluster/member/add {'peerURLs':[5]}",
                                "maintenance/alarm {'action':'DISARM'}",
                                "maintenance/alarm {'action':'GET','alarm':'NO_SPACE'}"))
                .flatMap(requests -> requests);
    }

    static Stream<String> accepted() {
        return Stream.of(
                        comparisons(
                                "'result':'NOT_EQUAL','version':9",
                                "'result':3,'version':'9'",
                                "'result':null,'version':1",
                                "'target':'CREATE','createRevision':2",
                                "'novel':{'result':['NOT_EQUAL']},'version':1"),
                        ranges("'limit':'1'", "'countOnly':true", "'sort_order':'DESCEND'", "'limit':null"),
                        keys("'YQ=='", "'YQ\\n=='", "'+/+/'"))
                .flatMap(requests -> requests);
    }

    @ParameterizedTest
    @MethodSource
    void refused(String request) throws Exception {
        assertThat(post(etcd.url, request)).startsWith("400");
        assertThat(post(solo.url(), request)).startsWith("400").contains("malformed JSON");
    }

    @ParameterizedTest
    @MethodSource
    void accepted(String request) throws Exception {
        assertThat(post(solo.url(), request)).startsWith("200").isEqualTo(post(etcd.url, request));
    }

    @Test
    void aRefusalNamesTheFieldAndWhatItTakes() throws Exception {
        assertThat(post(solo.url(), "kv/txn {'compare':[{'key':'YQ==','result':'NOTEQUAL'}]}"))
                .contains("result must be one of EQUAL, GREATER, LESS, NOT_EQUAL, not \\\"NOTEQUAL\\\"");
        assertThat(post(solo.url(), "watch {'create_request':{'key':'YQ==','filters':['NO_PUT']}}"))
                .contains("filters must be one of NOPUT, NODELETE");
    }

    @Test
    void whatCouldMeanTwoThingsIsRefused() throws Exception {
        assertThat(post(solo.url(), "kv/range {'key':'YQ==','key':'Yg=='}")).contains("key is given twice");
        assertThat(post(solo.url(), "kv/txn {'compare':[{'key':'YQ==','version':1,'value':'Yg=='}]}"))
                .contains("version and value exclude each other");
        assertThat(post(solo.url(), "kv/txn {'compare':[null]}")).contains("compare must be an object, not null");
    }

    private static Stream<String> comparisons(String... fields) {
        return Stream.of(fields).map(field -> "kv/txn {'compare':[{'key':'YQ=='," + field + "}]}");
    }

    private static Stream<String> ranges(String... fields) {
        return Stream.of(fields).map(field -> "kv/range {'key':'YQ==','range_end':'eg=='," + field + "}");
    }

    private static Stream<String> keys(String... spellings) {
        return Stream.of(spellings).map(key -> "kv/range {'key':" + key + "}");
    }

    /** The status and the body, without the header that names the server. */
    private static String post(String url, String request) throws Exception {
        String[] parts = request.replace('\'', '"').split(" ", 2);
        return Solo.send(HttpRequest.newBuilder(URI.create(url + "/v3/" + parts[0]))
                        .POST(HttpRequest.BodyPublishers.ofString(parts[1])))
                .replaceFirst("\"header\":\\{[^}]*}", "")
                .strip();
    }
}
