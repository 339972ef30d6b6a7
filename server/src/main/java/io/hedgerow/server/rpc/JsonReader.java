package io.hedgerow.server.rpc;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import com.google.protobuf.Message;
import com.google.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.util.Base64;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Builds a message from JSON, and refuses every value that etcd's gateway refuses. Protobuf's own reader guesses instead:
 * told to pass over unknown fields, as etcd does, it also reads an unknown enum name as the default, and it takes
 * {@code "foo"}, {@code 1234} and {@code true} for base64.
 */
final class JsonReader {
    private static final Pattern INTEGER = Pattern.compile("-?(0|[1-9][0-9]{0,19})");
    private static final int LONGEST_QUOTE = 40;

    private final JsonParser tokens;

    JsonReader(JsonParser tokens) {
        this.tokens = tokens;
    }

    /** Reads the object at whose start the parser stands. A field that is null counts as absent. */
    Message read(Message.Builder message) throws IOException {
        Set<FieldDescriptor> given = new HashSet<>();
        for (String name = tokens.nextFieldName(); name != null; name = tokens.nextFieldName()) {
            FieldDescriptor field = find(message.getDescriptorForType(), name);
            if (tokens.nextToken() == JsonToken.VALUE_NULL || field == null) {
                tokens.skipChildren();
                continue;
            }
            if (!given.add(field)) throw new JsonParseException(tokens, field.getName() + " is given twice");
            OneofDescriptor choice = field.getContainingOneof();
            if (choice != null && message.hasOneof(choice)) {
                String other = message.getOneofFieldDescriptor(choice).getName();
                throw new JsonParseException(tokens, other + " and " + field.getName() + " exclude each other");
            }
            if (field.isRepeated()) readList(message, field);
            else message.setField(field, value(message, field));
        }
        return message.build();
    }

    private static @Nullable FieldDescriptor find(Descriptor type, String name) {
        for (FieldDescriptor field : type.getFields()) {
            if (field.getName().equals(name) || field.getJsonName().equals(name)) return field;
        }
        return null;
    }

    private void readList(Message.Builder message, FieldDescriptor field) throws IOException {
        if (!tokens.isExpectedStartArrayToken()) throw wrong(field, "an array");
        while (tokens.nextToken() != JsonToken.END_ARRAY) message.addRepeatedField(field, value(message, field));
    }

    private Object value(Message.Builder parent, FieldDescriptor field) throws IOException {
        return switch (field.getType()) {
            case MESSAGE -> {
                if (!tokens.isExpectedStartObjectToken()) throw wrong(field, "an object");
                yield read(parent.newBuilderForField(field));
            }
            case BOOL -> {
                if (!tokens.currentToken().isBoolean()) throw wrong(field, "true or false");
                yield tokens.getBooleanValue();
            }
            case STRING -> text(field, "a string");
            case BYTES -> bytes(field);
            case ENUM -> constant(field);
            case INT64 -> integer(field, "a 64-bit integer", Long::parseLong);
            case UINT64 -> integer(field, "an unsigned 64-bit integer", Long::parseUnsignedLong);
            case INT32 -> integer(field, "a 32-bit integer", Integer::parseInt);
            case UINT32 -> integer(field, "an unsigned 32-bit integer", Integer::parseUnsignedInt);
            default -> throw new IllegalStateException("the API has no field of type " + field.getType());
        };
    }

    private String text(FieldDescriptor field, String expected) throws IOException {
        if (!tokens.hasToken(JsonToken.VALUE_STRING)) throw wrong(field, expected);
        return tokens.getText();
    }

    /** Line ends are passed over, since the {@code base64} command writes them. */
    private ByteString bytes(FieldDescriptor field) throws IOException {
        String expected = "a string in padded base64";
        String encoded = text(field, expected).replace("\n", "").replace("\r", "");
        if (encoded.length() % 4 != 0) throw wrong(field, expected);
        try {
            return UnsafeByteOperations.unsafeWrap(Base64.getDecoder().decode(encoded));
        } catch (IllegalArgumentException notBase64) {
            throw wrong(field, expected);
        }
    }

    /** An unknown number is kept, so that the call treats it as it does over gRPC. */
    private EnumValueDescriptor constant(FieldDescriptor field) throws IOException {
        if (tokens.hasToken(JsonToken.VALUE_NUMBER_INT))
            return field.getEnumType().findValueByNumberCreatingIfUnknown(tokens.getIntValue());
        EnumValueDescriptor named =
                tokens.hasToken(JsonToken.VALUE_STRING) ? field.getEnumType().findValueByName(tokens.getText()) : null;
        if (named != null) return named;
        throw wrong(
                field,
                field.getEnumType().getValues().stream()
                        .map(EnumValueDescriptor::getName)
                        .collect(Collectors.joining(", ", "one of ", "")));
    }

    /** A fraction or an exponent is refused even if it is whole: its writer may have rounded an id. */
    private Object integer(FieldDescriptor field, String expected, Function<String, Number> parser) throws IOException {
        if (!INTEGER.matcher(tokens.getText()).matches()) throw wrong(field, expected);
        try {
            return parser.apply(tokens.getText());
        } catch (NumberFormatException outOfRange) {
            throw wrong(field, expected);
        }
    }

    private JsonParseException wrong(FieldDescriptor field, String expected) throws IOException {
        String found = tokens.getText();
        if (found.length() > LONGEST_QUOTE) found = found.substring(0, LONGEST_QUOTE) + "...";
        if (tokens.hasToken(JsonToken.VALUE_STRING)) found = '"' + found + '"';
        return new JsonParseException(tokens, field.getName() + " must be " + expected + ", not " + found);
    }
}
