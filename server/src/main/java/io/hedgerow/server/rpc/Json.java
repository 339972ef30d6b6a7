package io.hedgerow.server.rpc;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;

/** Messages as etcd's gateway spells them: the fields' own names, 64-bit numbers as strings, and bytes in base64. */
public final class Json {
    private static final int MAX_DEPTH = 150;

    /** Two bytes of JSON can take a hundred once read. The fullest part of a load has about 300,000 tokens. */
    private static final int MAX_REQUEST_TOKENS = 400_000;

    private static final JsonFormat.Printer PRINTER =
            JsonFormat.printer().preservingProtoFieldNames().omittingInsignificantWhitespace();
    private static final JsonFactory REQUESTS = strict(MAX_REQUEST_TOKENS);
    private static final JsonFactory RESPONSES = strict(Long.MAX_VALUE);

    private Json() {}

    public static String print(Message message) {
        try {
            return PRINTER.print(message);
        } catch (InvalidProtocolBufferException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    /** Reads one object as a message of the prototype's type, or nothing from blank text. */
    public static Optional<Message> parseRequest(String text, Message prototype) {
        return parse(REQUESTS, text, prototype);
    }

    /** Reads one object, which may list any number of keys. */
    public static Message parseResponse(String text, Message prototype) {
        return parse(RESPONSES, text, prototype).orElseThrow(() -> malformed("expected an object"));
    }

    private static Optional<Message> parse(JsonFactory strict, String text, Message prototype) {
        try (JsonParser tokens = strict.createParser(text)) {
            if (tokens.nextToken() == null) return Optional.empty();
            if (!tokens.isExpectedStartObjectToken()) throw malformed("expected an object");
            Message message = new JsonReader(tokens).read(prototype.newBuilderForType());
            if (tokens.nextToken() != null) throw malformed("expected one object");
            return Optional.of(message);
        } catch (JsonProcessingException broken) {
            throw malformed(broken.getOriginalMessage());
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    public static String quote(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }

    private static JsonFactory strict(long maxTokens) {
        StreamReadConstraints limits = StreamReadConstraints.builder()
                .maxNestingDepth(MAX_DEPTH)
                .maxTokenCount(maxTokens)
                .maxStringLength(Integer.MAX_VALUE)
                .build();
        return JsonFactory.builder().streamReadConstraints(limits).build();
    }

    private static RpcException malformed(String cause) {
        return Code.INVALID_ARGUMENT.because(
                "hedgerow: malformed JSON: " + cause.substring(0, Math.min(cause.length(), 200)));
    }
}
