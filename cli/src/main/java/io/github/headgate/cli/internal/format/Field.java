package io.github.headgate.cli.internal.format;

import java.util.List;
import java.util.Locale;

/** What a line may say of a request, with the usual names of its column, the best first. */
enum Field {
    TIME(
            "requestcreationtime starttime startutc startedat edgestarttimestamp msec timestamp time timeiso8601 timelocal datetime ts epoch eventtime requesttimestamp"),
    /** Joined to a time of day, or else a time of its own. */
    DATE("date"),
    ADDRESS(
            "clientip clienthost clientaddress clientaddr requestclientip remoteaddr remoteaddress remoteip ip ipaddress sourceip srcip cip remotehost requestremoteip httprequestremoteip downstreamremoteaddress address client"),
    USER("consumer consumerusername remoteuser authuser user username userid clientusername csusername principal"),
    METHOD(
            "method requestmethod httpmethod httprequestmethod httprequestrequestmethod clientrequestmethod csmethod requestverb verb"),
    /** A path, a URL, or a whole request line. */
    PATH(
            "requesturi clientrequesturi request requestline requesturl httprequestrequesturl urloriginal url uri requestpath path urlpath httppath csuristem"),
    /** Joined to a path that has none. */
    QUERY("csuriquery querystring urlquery args"),
    HOST(
            "httphost host requesthost clientrequesthost authority urldomain vhost servername domainname xhostheader cshost"),
    STATUS(
            "status statuscode responsecode responsestatus httpstatus httpresponsestatuscode httprequeststatus downstreamstatus edgeresponsestatus elbstatuscode scstatus response");

    /** In lower case, with no punctuation. */
    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    final List<String> usualNames;

    Field(String usualNames) {
        this.usualNames = List.of(usualNames.split(" "));
    }

    @SuppressWarnings("EnumOrdinal") // Slots never leave the process.
    int slot() {
        return ordinal();
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
