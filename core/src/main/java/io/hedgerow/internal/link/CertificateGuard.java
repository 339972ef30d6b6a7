package io.hedgerow.internal.link;

import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.directory.Membership.Seat;
import io.hedgerow.internal.env.PeerCertificate;
import io.hedgerow.internal.identity.IdentityKeeper;
import io.hedgerow.internal.settings.Ticks;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.wire.Levels;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides whose certificates open the peer port and the admin port. One authority often signs for members and clients
 * alike, so a signature is not enough: a certificate must also name a listed member's host, or have an allowed name.
 * One that does neither is a <em>mismatch</em>.
 *
 * <p>At format level 1 mismatches are let in and reported, since a cluster may have relied on them before an upgrade.
 * From level 2 they are refused. It belongs to the loop.
 */
public final class CertificateGuard {
    private static final Logger LOG = LoggerFactory.getLogger(CertificateGuard.class);
    private static final int MAX_SIGHTINGS = 16;
    private static final long SIGHTING_TICKS = TimeUnit.HOURS.toNanos(1) / Ticks.NANOS;
    private static final long WARNING_GAP_TICKS = TimeUnit.SECONDS.toNanos(1) / Ticks.NANOS;
    private static final long NO_SEAT = 0;
    private static final String FAULT = "names no listed member's host and no allowed name";

    /** An open link, and the id of its member's seat if its certificate has named that seat's host. */
    private record Admitted(PeerCertificate certificate, long provenSeat) {}

    /** All that a verdict depends on and that can change. */
    private record Grounds(Membership members, Map<String, String> savedAddresses, boolean enforcing) {}

    /** The last time that somebody showed a mismatch. */
    private record Sighting(PeerCertificate certificate, long tick) {}

    private final Map<String, String> givenAddresses;
    private final IdentityKeeper identity;
    private final DirectoryView directory;
    private final Meters meters;
    private final Map<Link, Admitted> links = new LinkedHashMap<>();
    /** By the sentence that reports each, oldest first. */
    private final Map<String, Sighting> sightings = new LinkedHashMap<>();

    private @Nullable Grounds reviewedOn;
    private long ticks;
    private long nextWarning;

    public CertificateGuard(
            Map<String, String> givenAddresses, IdentityKeeper identity, DirectoryView directory, Meters meters) {
        this.givenAddresses = givenAddresses;
        this.identity = identity;
        this.directory = directory;
        this.meters = meters;
    }

    /** Whether a link to a node of this cluster may be admitted, whichever end dialled. If not, it has been closed. */
    boolean admits(Link link, Hello hello) {
        PeerCertificate certificate = link.certificate();
        if (certificate == null) return true;
        boolean matches = matches(certificate);
        if (!matches && isEnforcing()) {
            // Its host left the list with it, and unless it is told so it would wait for a majority for ever.
            if (directory.membership().retired().containsKey(hello.storageId())) {
                link.dismiss(Membership.WHY_RETIRED);
            } else if (directory.membership().seatOf(identity.current().storageId()) != null) {
                // A newcomer says nothing: until it has read the directory, it does not know all the members.
                meters.count("link.certificate_refused");
                report(asPeer(hello.name(), certificate), certificate);
            }
            link.close();
            return false;
        }
        if (!matches) report(asPeer(hello.name(), certificate), certificate);
        links.put(link, new Admitted(certificate, seatProvenBy(certificate, hello)));
        reviewedOn = null;
        return true;
    }

    /** Why the holder of this certificate may not use the admin port, or null if it may. */
    public @Nullable String refusalAtAdminPort(PeerCertificate certificate) {
        if (matches(certificate)) return null;
        String mismatch = "a caller showed the admin port of '" + name() + "' " + faultOf(certificate);
        report(mismatch, certificate);
        if (!isEnforcing()) return null;
        meters.count("admin.certificate_refused");
        return mismatch + "; use a member's certificate, or have the members allow this one's name";
    }

    /** Whether level 2 accepts this certificate here. */
    public boolean matches(PeerCertificate certificate) {
        return certificate.hasAllowedName() || listedAddresses().anyMatch(certificate::namesHostOf);
    }

    /** Why raising the level to 2 would cut a member off from this one: a sentence for each such member. */
    public List<String> objections() {
        List<String> objections = new ArrayList<>();
        links.forEach((link, admitted) -> {
            Hello hello = link.hello;
            if (hello == null || !isOpen(link) || directory.membership().seatOf(hello.storageId()) == null) return;
            if (!matches(admitted.certificate)) objections.add(asPeer(hello.name(), admitted.certificate));
        });
        return objections.stream().distinct().toList();
    }

    /** A sentence for each mismatch that a member is showing, or that anybody showed in the last hour. */
    public List<String> mismatches() {
        Stream<String> recent = sightings.entrySet().stream()
                .filter(entry -> !matches(entry.getValue().certificate))
                .map(Map.Entry::getKey);
        return Stream.concat(objections().stream(), recent).distinct().toList();
    }

    public void tick() {
        ticks++;
        if (!sightings.isEmpty()) sightings.values().removeIf(sighting -> ticks - sighting.tick > SIGHTING_TICKS);
        if (links.isEmpty()) return;
        links.keySet().removeIf(link -> !isOpen(link));
        Grounds now = new Grounds(directory.membership(), identity.current().addresses(), isEnforcing());
        if (now.equals(reviewedOn)) return;
        reviewedOn = now;
        new LinkedHashMap<>(links).forEach(this::review);
    }

    /**
     * Closes a link that was let in at level 1, or by a list of members that was out of date. One that has shown its
     * member's own host stays, so that recording a member's next address ahead of its move does not cut it off.
     */
    private void review(Link link, Admitted admitted) {
        Hello hello = link.hello;
        if (hello == null || seats().anyMatch(seat -> seat.id() == admitted.provenSeat)) return;
        if (directory.membership().retired().containsKey(hello.storageId())) return; // it is about to be dismissed
        if (isEnforcing() && !matches(admitted.certificate)) link.close();
        else links.put(link, new Admitted(admitted.certificate, seatProvenBy(admitted.certificate, hello)));
    }

    private long seatProvenBy(PeerCertificate certificate, Hello hello) {
        Seat seat = directory.membership().seatFor(hello.name(), hello.address());
        return seat != null && certificate.namesHostOf(seat.address()) ? seat.id() : NO_SEAT;
    }

    private Stream<Seat> seats() {
        Membership members = directory.membership();
        return Stream.concat(members.seats().stream(), members.retiring().stream());
    }

    /** Level 1 is lenient only for the sake of upgraded clusters, so a node that has no cluster yet enforces. */
    private boolean isEnforcing() {
        return identity.current().level() >= Levels.SECOND
                || !identity.current().isRunning();
    }

    /**
     * The directory's addresses, those saved from it for use until it is read, and those that the node was given. The
     * last let an operator introduce members that this one has not heard of. They usually stay as they were at the
     * founding, so those of members that have left do not count.
     */
    private Stream<String> listedAddresses() {
        Membership members = directory.membership();
        Stream<String> others = Stream.of(identity.current().addresses(), givenAddresses)
                .flatMap(source -> source.entrySet().stream())
                .filter(entry -> members.find(entry.getKey()) != null
                        || !members.retired().containsValue(entry.getKey()))
                .map(Map.Entry::getValue);
        return Stream.concat(seats().map(Seat::address), others);
    }

    /** Logs a mismatch when it is first seen, and keeps it for status. */
    private void report(String mismatch, PeerCertificate certificate) {
        boolean isNew = sightings.remove(mismatch) == null;
        sightings.put(mismatch, new Sighting(certificate, ticks));
        if (sightings.size() > MAX_SIGHTINGS)
            sightings.remove(sightings.keySet().iterator().next());
        if (!isNew || ticks < nextWarning) return;
        nextWarning = ticks + WARNING_GAP_TICKS;
        LOG.warn(
                "{}: {}. Issue it for a listed host, record the member's address, or allow its name",
                isEnforcing() ? "Refused a certificate" : "Format level 2 will refuse a certificate",
                mismatch);
    }

    private String asPeer(String claimedName, PeerCertificate certificate) {
        return "'" + claimedName + "' showed the peer port of '" + name() + "' " + faultOf(certificate);
    }

    private static String faultOf(PeerCertificate certificate) {
        return "a certificate (" + certificate.describe() + ") that " + FAULT;
    }

    private String name() {
        return identity.current().name();
    }

    private static boolean isOpen(Link link) {
        return link.isAdmitted() && !link.isClosed();
    }
}
