#include "core/types/kernel.h"

#include "core/base/text.h"
#include "core/types/cute_names.h"

#include <fmt/format.h>

namespace kp {

std::string toString(const Dim3& size) {
    if (size.z != 1)
        return fmt::format("{}, {}, {}", size.x, size.y, size.z);
    return size.y != 1 ? fmt::format("{}, {}", size.x, size.y) : std::to_string(size.x);
}

std::string signatureOf(const Kernel& kernel) {
    std::vector<std::string> parameters;
    for (const Parameter& parameter : kernel.parameters)
        parameters.push_back(withCuteNotation(parameter.type.name) + ' ' + parameter.name);
    return fmt::format("{}({})", withoutParameterList(kernel.label()), join(parameters, ", "));
}

std::string_view withoutParameterList(std::string_view name) {
    if (!name.ends_with(')'))
        return name;
    int depth = 0;
    for (auto at = name.size(); at-- > 0;) {
        depth += static_cast<int>(name[at] == ')') - static_cast<int>(name[at] == '(');
        if (depth == 0)
            return name.substr(0, at);
    }
    return name;
}

} // namespace kp
