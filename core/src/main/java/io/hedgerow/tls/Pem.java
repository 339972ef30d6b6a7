package io.hedgerow.tls;

import io.hedgerow.files.FileErrors;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CRLException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509CRL;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The content of a PEM file. It understands the key formats of OpenSSL and cfssl, which the JDK does not, and Netty only
 * with Bouncy Castle's help. Every exception's message names the file and says what is wrong with it.
 */
public record Pem(Path path, String text) {
    private static final int MAX_BYTES = 4 << 20;
    private static final Pattern BLOCK = Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----([^-]*)-----END");
    private static final int SEQUENCE = 0x30;
    private static final int OCTET_STRING = 0x04;
    private static final byte[] VERSION_ZERO = {0x02, 0x01, 0x00};

    /** Reads a file of at most 4 MiB. */
    public static Pem read(Path path) throws IOException {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(path)) {
            bytes = in.readNBytes(MAX_BYTES + 1);
        } catch (IOException e) {
            throw new IOException("cannot read the TLS file " + path + ": " + FileErrors.reason(e), e);
        }
        if (bytes.length > MAX_BYTES) throw new IOException("the TLS file " + path + " is over the limit of 4 MiB");
        return new Pem(path, new String(bytes, StandardCharsets.ISO_8859_1));
    }

    /** The certificates, in the file's order. It is an error if there is none. */
    public List<X509Certificate> certificates() throws IOException {
        List<X509Certificate> found = new ArrayList<>();
        try {
            CertificateFactory factory = CertificateFactory.getInstance("X.509");
            for (Matcher block = BLOCK.matcher(text); block.find(); ) {
                if (!block.group(1).equals("CERTIFICATE")) continue;
                found.add((X509Certificate) factory.generateCertificate(new ByteArrayInputStream(decode(block))));
            }
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new IOException(path + " holds a malformed certificate: " + e.getMessage(), e);
        }
        if (found.isEmpty()) throw new IOException(path + " holds no certificate in PEM form, as ASCII or UTF-8 text");
        return found;
    }

    /** The revocation lists: in PEM or DER form. It is an error if there is none. */
    public List<X509CRL> revocationLists() throws IOException {
        List<X509CRL> found = new ArrayList<>();
        try {
            CertificateFactory factory = CertificateFactory.getInstance("X.509");
            for (Matcher block = BLOCK.matcher(text); block.find(); ) {
                if (!block.group(1).equals("X509 CRL")) continue;
                found.add((X509CRL) factory.generateCRL(new ByteArrayInputStream(decode(block))));
            }
            // Passing over a list would let in the certificates that are on it.
            if (text.split("BEGIN X509 CRL", -1).length - 1 > found.size()) throw new CRLException("it is cut short");
            if (found.isEmpty() && text.indexOf(SEQUENCE) == 0) {
                InputStream der = new ByteArrayInputStream(text.getBytes(StandardCharsets.ISO_8859_1));
                while (der.available() > 0) found.add((X509CRL) factory.generateCRL(der));
            }
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw new IOException(path + " holds a malformed revocation list: " + e.getMessage(), e);
        }
        if (found.isEmpty()) {
            throw new IOException(
                    path + " holds no revocation list in DER form, or in PEM form as ASCII or UTF-8 text");
        }
        return found;
    }

    /** The private key, in PKCS #8, PKCS #1 or SEC 1 form, checked against the certificate that it should match. */
    public PrivateKey keyOf(X509Certificate certificate) throws IOException {
        return keyOf(
                certificate.getPublicKey(),
                certificate.getSubjectX500Principal().toString());
    }

    /** The same for a bare public key, which messages call {@code owner}. */
    public PrivateKey keyOf(PublicKey expected, String owner) throws IOException {
        if (text.contains("BEGIN ENCRYPTED") || text.contains("4,ENCRYPTED")) {
            throw new IOException("the key in " + path + " is encrypted: decrypt it with 'openssl pkey'");
        }

        String mismatch = "the key in " + path + " is not that of " + owner;
        for (Matcher block = BLOCK.matcher(text); block.find(); ) {
            if (!block.group(1).endsWith("PRIVATE KEY")) continue;
            try {
                byte[] pkcs8 = block.group(1).equals("PRIVATE KEY") ? decode(block) : wrap(decode(block), expected);
                PrivateKey key =
                        KeyFactory.getInstance(expected.getAlgorithm()).generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
                if (arePair(key, expected)) return key;
            } catch (GeneralSecurityException | IllegalArgumentException e) {
                throw new IOException(mismatch + ": " + e.getMessage(), e);
            }
            throw new IOException(mismatch);
        }
        throw new IOException(path + " holds no private key in PEM form, as ASCII or UTF-8 text");
    }

    /** The public key of a kind such as RSA, bare or in a certificate. */
    public PublicKey publicKey(String algorithm) throws IOException {
        for (Matcher block = BLOCK.matcher(text); block.find(); ) {
            if (block.group(1).equals("CERTIFICATE"))
                return certificates().get(0).getPublicKey();
            if (!block.group(1).equals("PUBLIC KEY")) continue;
            try {
                return KeyFactory.getInstance(algorithm).generatePublic(new X509EncodedKeySpec(decode(block)));
            } catch (GeneralSecurityException | IllegalArgumentException e) {
                throw new IOException(path + " holds no " + algorithm + " key: " + e.getMessage(), e);
            }
        }
        throw new IOException(path + " holds no public key in PEM form, as ASCII or UTF-8 text");
    }

    /** Leaves out the text, which may be a secret. */
    @Override
    public String toString() {
        return path.toString();
    }

    private static byte[] decode(Matcher block) {
        return Base64.getMimeDecoder().decode(block.group(2));
    }

    private static boolean arePair(PrivateKey key, PublicKey expected) throws GeneralSecurityException {
        Signature signature = Signature.getInstance(
                switch (key.getAlgorithm()) {
                    case "RSA", "RSASSA-PSS" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    default -> key.getAlgorithm();
                });
        signature.initSign(key);
        signature.update(VERSION_ZERO);
        byte[] signed = signature.sign();
        signature.initVerify(expected);
        signature.update(VERSION_ZERO);
        return signature.verify(signed);
    }

    /** PKCS #8 is the bare key after a version and an algorithm, and the public key starts with that algorithm. */
    private static byte[] wrap(byte[] bareKey, PublicKey publicKey) {
        byte[] info = publicKey.getEncoded();
        int start = 2 + (info[1] < 0 ? info[1] & 0x7F : 0);
        byte[] algorithm = Arrays.copyOfRange(info, start, start + 2 + info[start + 1]);
        return element(SEQUENCE, VERSION_ZERO, algorithm, element(OCTET_STRING, bareKey));
    }

    private static byte[] element(int tag, byte[]... parts) {
        int length = Stream.of(parts).mapToInt(part -> part.length).sum();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(tag);
        if (length > 0x7F) out.write(length > 0xFF ? 0x82 : 0x81);
        if (length > 0xFF) out.write(length >> 8);
        out.write(length);
        for (byte[] part : parts) out.writeBytes(part);
        return out.toByteArray();
    }
}
