package io.github.headgate.internal.identity;

import io.github.headgate.core.internal.charge.ModelUse;
import io.github.headgate.internal.text.CaseFolding;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.PathContainer;

/** What the path of a request to a model API says: which model it is for, and what it does. */
final class ModelPaths {
    /** Azure, Gemini and Vertex, and Bedrock. */
    private static final Pattern MODEL = Pattern.compile(
            "/deployments/([^/]+)/[a-z/]+$|/(?:tuned)?models/([^/:]+):\\w+$|/model/([^/]+)/(?:converse|invoke)[a-z-]*$");

    private static final Pattern READ = Pattern.compile(
            "/(?:responses|completions|interactions|runs|batches)/[^/]+(?:/cancel|/results)?$|/v1(?:beta)?/(?:models|files)(?:/[^/:]+)?(?:/content)?$");

    private static final Pattern BATCH = Pattern.compile(
            "(?:/batches|/batch/jobs|/batchpredictionjobs|:batchgeneratecontent|:asyncbatchembedcontent|/model-invocation-job|/async-invoke|/fine_tuning/jobs)$");

    /** These hand out a key or a connection with which the client goes to the provider by itself. */
    private static final Pattern SESSION =
            Pattern.compile("/realtime(?:/(?:sessions|transcription_sessions|client_secrets|calls))?$");

    /** Stands for a slash inside a segment, as in the ARN of a model. */
    private static final char ENCODED_SLASH = '\u001f';

    /** Each reading, decoded and folded, with no trailing slash. */
    private final List<String> paths;

    ModelPaths(List<PathContainer> readings) {
        paths = readings.stream().map(ModelPaths::textOf).toList();
    }

    private static String textOf(PathContainer path) {
        StringBuilder text = new StringBuilder();
        for (PathContainer.Element element : path.elements()) {
            if (element instanceof PathContainer.PathSegment segment) {
                text.append('/').append(segment.valueToMatch().replace('/', ENCODED_SLASH));
            }
        }
        return CaseFolding.fold(text.toString());
    }

    /** Null unless the path names it. */
    @Nullable
    String model() {
        for (String path : paths) {
            Matcher found = MODEL.matcher(path);
            if (found.find()) {
                int group = found.start(1) >= 0 ? 1 : found.start(2) >= 0 ? 2 : 3;
                return found.group(group).replace(ENCODED_SLASH, '/');
            }
        }
        return null;
    }

    /** A request is free only if it is a read however its path is taken, and brings no prompt. */
    ModelUse useBy(String method, boolean hasBody) {
        if (!hasBody && paths.stream().allMatch(READ.asPredicate())) {
            return ModelUse.READ;
        }
        if (!method.equalsIgnoreCase("POST")) {
            return ModelUse.CALL;
        }
        if (paths.stream().anyMatch(BATCH.asPredicate())) {
            return ModelUse.BATCH;
        }
        return paths.stream().anyMatch(SESSION.asPredicate()) ? ModelUse.SESSION : ModelUse.CALL;
    }
}
