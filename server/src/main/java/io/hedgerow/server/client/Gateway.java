package io.hedgerow.server.client;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.Message;
import io.hedgerow.server.rpc.Json;
import io.hedgerow.server.rpc.RpcException;
import io.hedgerow.tls.Pem;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** Makes blocking calls. It tries the next endpoint only if one cannot be reached, so no write is ever sent twice. */
public final class Gateway {
    private static final int CONNECT_TIMEOUT_MILLIS = 2000;
    private static final int READ_TIMEOUT_MILLIS = 30_000;

    private final List<URI> endpoints;
    private final @Nullable SSLSocketFactory tls;

    /**
     * Prepares a client. The files are PEM, and each is optional.
     *
     * @param endpoints each a URL, or a host and port
     */
    public Gateway(List<String> endpoints, @Nullable Path authority, @Nullable Path certificate, @Nullable Path key)
            throws IOException {
        if ((certificate == null) != (key == null))
            throw new IllegalArgumentException("a certificate and its key must be given together");
        tls = authority == null && certificate == null ? null : sockets(authority, certificate, key);
        String scheme = tls == null ? "http://" : "https://";
        this.endpoints = endpoints.stream()
                .map(String::strip)
                .map(text -> endpoint(text.contains("://") ? text : scheme + text))
                .toList();
    }

    private static URI endpoint(String text) {
        URI url = URI.create(text);
        if (!Set.of("http", "https").contains(String.valueOf(url.getScheme())) || url.getHost() == null) {
            throw new IllegalArgumentException(
                    "the endpoint '" + text + "' is not of the form HOST:PORT, or an http or https URL");
        }
        return url;
    }

    private static SSLSocketFactory sockets(@Nullable Path authority, @Nullable Path certificate, @Nullable Path key)
            throws IOException {
        SslContextBuilder builder = SslContextBuilder.forClient().sslProvider(SslProvider.JDK);
        if (authority != null) builder.trustManager(Pem.read(authority).certificates());
        if (certificate != null && key != null) {
            List<X509Certificate> chain = Pem.read(certificate).certificates();
            builder.keyManager(Pem.read(key).keyOf(chain.get(0)), chain);
        }
        return ((JdkSslContext) builder.build()).context().getSocketFactory();
    }

    /**
     * Calls the method at a path under {@code /v3/}.
     *
     * @param response the default instance of the response's type
     * @throws RefusedException with the server's own words, if it refuses
     */
    @SuppressWarnings("unchecked") // the response is parsed with the prototype's own builder
    public <R extends Message> R call(String path, Message request, R response) throws IOException {
        String answer = post(path, Json.print(request));
        try {
            return (R) Json.parseResponse(answer, response);
        } catch (RpcException foreign) {
            throw new IOException("the answer to /v3/" + path + " is not one that etcd's gateway would give", foreign);
        }
    }

    /** Calls a method that takes no arguments, and for whose response there is no message type here. */
    JsonNode ask(String path) throws IOException {
        return new ObjectMapper().readTree(post(path, "{}"));
    }

    private String post(String path, String request) throws IOException {
        byte[] body = request.getBytes(StandardCharsets.UTF_8);
        HttpURLConnection connection = connect(path, body.length);
        String answer = exchange(connection, body);
        if (connection.getResponseCode() != HttpURLConnection.HTTP_OK)
            throw new RefusedException(connection.getResponseCode(), refusal(connection, answer));
        return answer;
    }

    private HttpURLConnection connect(String path, int bodyBytes) throws IOException {
        List<String> failures = new ArrayList<>();
        for (URI endpoint : endpoints) {
            var connection =
                    (HttpURLConnection) endpoint.resolve("/v3/" + path).toURL().openConnection(Proxy.NO_PROXY);
            if (tls != null && connection instanceof HttpsURLConnection secure) secure.setSSLSocketFactory(tls);
            connection.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
            connection.setReadTimeout(READ_TIMEOUT_MILLIS);
            connection.setRequestProperty("Content-Type", "application/json");
            connection.setDoOutput(true);
            // Without this, the JDK silently repeats a POST whose answer was lost.
            connection.setFixedLengthStreamingMode(bodyBytes);
            try {
                connection.connect();
                return connection;
            } catch (IOException unreachable) {
                failures.add(endpoint + " (" + unreachable.getMessage() + ")");
            }
        }
        throw new IOException("cannot reach " + String.join(" or ", failures) + ". Is a server running there?");
    }

    private static String exchange(HttpURLConnection connection, byte[] body) throws IOException {
        try {
            try (OutputStream out = connection.getOutputStream()) {
                out.write(body);
            }
            boolean accepted = connection.getResponseCode() == HttpURLConnection.HTTP_OK;
            try (InputStream in = accepted ? connection.getInputStream() : connection.getErrorStream()) {
                return in == null ? "" : new String(in.readAllBytes(), StandardCharsets.UTF_8);
            }
        } catch (IOException lost) {
            throw new IOException(
                    "no answer from " + connection.getURL() + ", so a write may or may not have taken effect: "
                            + lost.getMessage(),
                    lost);
        }
    }

    private static String refusal(HttpURLConnection connection, String answer) throws IOException {
        String status = connection.getURL() + " answered with HTTP status " + connection.getResponseCode();
        try {
            return new ObjectMapper().readTree(answer).path("message").asText(status);
        } catch (JsonProcessingException notJson) {
            return status;
        }
    }
}
