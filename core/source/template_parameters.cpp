#include "core/source/template_parameters.h"

#include "core/base/text.h"
#include "core/source/tokens.h"
#include <algorithm>

namespace kp {

TemplateParameter parseTemplateParameter(std::string_view text) {
    const std::size_t equals = std::min(text.find('='), text.size());
    const std::vector<Token> declaration = tokenize(text.substr(0, equals));
    return {declaration.empty() ? "" : std::string(declaration.back().text),
            std::string(trim(text.substr(std::min(equals + 1, text.size()))))};
}

std::vector<TemplateParameter> templateParametersOf(std::string_view source, std::string_view function) {
    const std::vector<Token> tokens = tokenize(source);
    std::vector<TemplateParameter> parameters;
    const char* start = nullptr; // Of the parameter that is being read.
    int depth = 0;
    for (std::size_t index = 1; index < tokens.size(); ++index) {
        const std::string_view text = tokens[index].text;
        if (text == ";" || text == "{") {
            parameters.clear();
            depth = 0;
        } else if (depth == 0 && text == "<" && tokens[index - 1].text == "template") {
            depth = 1;
            start = text.data() + 1;
        } else if (depth == 1 && (text == "," || text == ">")) {
            parameters.push_back(parseTemplateParameter({start, text.data()}));
            start = text.data() + 1;
            depth = text == "," ? 1 : 0;
        } else if (depth > 0) {
            depth += static_cast<int>(text == "<" || text == "(") - static_cast<int>(text == ">" || text == ")");
        } else if (text == "(" && tokens[index - 1].text == function && !parameters.empty()) {
            return parameters;
        }
    }
    return {};
}

} // namespace kp
