package io.hedgerow.internal.net;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.util.ReferenceCountUtil;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSession;

/**
 * Follows an {@link SslHandler}, and refuses a peer whose certificate is out of date. The JDK does not look at the dates
 * when it resumes a session, or when the certificate is itself among the trusted ones.
 */
public final class ExpiryCheck extends ChannelInboundHandlerAdapter {
    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (!(event instanceof SslHandshakeCompletionEvent handshake) || !handshake.isSuccess()) {
            context.fireUserEventTriggered(event);
            return;
        }
        try {
            requireCurrent(context.pipeline().get(SslHandler.class).engine().getSession());
        } catch (SSLException refused) {
            context.fireExceptionCaught(refused).close();
            return;
        }
        context.pipeline().remove(this);
        context.fireUserEventTriggered(event);
    }

    /** Nothing passes while this is in the pipeline. */
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ReferenceCountUtil.release(message);
    }

    private static void requireCurrent(SSLSession session) throws SSLException {
        X509Certificate peer = (X509Certificate) session.getPeerCertificates()[0];
        try {
            peer.checkValidity();
        } catch (CertificateException outOfDate) {
            session.invalidate();
            throw new SSLHandshakeException("the certificate of " + peer.getSubjectX500Principal()
                    + " is valid only from " + peer.getNotBefore().toInstant() + " to "
                    + peer.getNotAfter().toInstant());
        }
    }
}
