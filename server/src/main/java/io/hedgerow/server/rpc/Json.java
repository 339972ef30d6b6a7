package io.hedgerow.server.rpc;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Messages as etcd's gateway spells them: the fields' own names, 64-bit numbers as strings, and bytes in base64. */
public final class Json {
    private static final int MAX_DEPTH = 150;
    private static final JsonFormat.Printer PRINTER =
            JsonFormat.printer().preservingProtoFieldNames().omittingInsignificantWhitespace();
    private static final JsonFormat.Parser PARSER = JsonFormat.parser().ignoringUnknownFields();
    private static final JsonFactory STRICT = JsonFactory.builder()
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
            .build();

    private Json() {}

    public static String print(Message message) {
        try {
            return PRINTER.print(message);
        } catch (InvalidProtocolBufferException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    /** Reads zero or more objects in a row, as messages of the prototype's type. */
    public static List<Message> parse(String text, Message prototype) {
        List<Message> messages = new ArrayList<>();
        // Protobuf's own reader guesses at broken JSON and ignores what follows the first object, so Jackson goes
        // first.
        try (JsonParser tokens = STRICT.createParser(text)) {
            for (JsonToken token = tokens.nextToken(); token != null; token = tokens.nextToken()) {
                if (token != JsonToken.START_OBJECT) throw malformed("expected an object");
                int start = (int) tokens.currentTokenLocation().getCharOffset();
                int end = (int) tokens.skipChildren().currentLocation().getCharOffset();
                Message.Builder message = prototype.newBuilderForType();
                PARSER.merge(text.substring(start, end), message);
                messages.add(message.build());
            }
        } catch (JsonProcessingException broken) {
            throw malformed(broken.getOriginalMessage());
        } catch (IOException mistyped) {
            throw malformed(String.valueOf(mistyped.getMessage()));
        }
        return messages;
    }

    public static String quote(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }

    private static RpcException malformed(String cause) {
        return Code.INVALID_ARGUMENT.because(
                "hedgerow: malformed JSON: " + cause.substring(0, Math.min(cause.length(), 200)));
    }
}
