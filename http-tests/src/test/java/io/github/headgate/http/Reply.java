package io.github.headgate.http;

import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.Yaml;

/** A response, with short ways into its headers and its JSON. */
public record Reply(HttpResponse<String> response) {

    public int status() {
        return response.statusCode();
    }

    public String body() {
        return response.body();
    }

    /** All lines of a header joined by commas, so that a duplicate shows; empty if there is none. */
    public String header(String name) {
        return String.join(", ", response.headers().allValues(name));
    }

    /** Follows names and indexes separated by slashes. A YAML parser reads JSON, whichever Jackson is present. */
    public Object json(String path) {
        Object value = new Yaml().load(body());
        for (String step : path.split("/", -1)) {
            value = value instanceof List<?> list ? list.get(Integer.parseInt(step)) : ((Map<?, ?>) value).get(step);
        }
        return value;
    }

    public double number(String path) {
        return Double.parseDouble(json(path).toString());
    }

    /** One field of each item of a list. */
    public List<Object> each(String path, String field) {
        return ((List<?>) json(path))
                .stream().<Object>map(item -> ((Map<?, ?>) item).get(field)).toList();
    }
}
