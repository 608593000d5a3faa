#include "core/run/launch_list.h"

#include "core/base/text.h"
#include "core/compile/kernel_list.h"

namespace kp {

namespace {

std::vector<std::string_view> partsOf(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t start = 0; start <= text.size(); start += parts.back().size() + 1)
        parts.push_back(text.substr(start, text.find(separator, start) - start));
    return parts;
}

} // namespace

std::vector<ListedLaunch> readLaunchList(std::string_view source) {
    constexpr std::string_view mark = "//> ";
    std::vector<ListedLaunch> launches;
    for (const std::string_view line : splitLines(source)) {
        if (!line.starts_with(mark))
            continue;
        const std::size_t colon = line.find(':');
        const std::vector<std::string_view> fields = partsOf(line.substr(colon + 1), '|');
        if (colon == std::string_view::npos || fields.size() != 4)
            throw badInput("{} is no launch.", quote(line));
        ListedLaunch launch{std::string(line.substr(mark.size(), colon - mark.size())),
                            std::string(trim(fields[0])),
                            {.grid = std::string(trim(fields[1])), .block = std::string(trim(fields[2]))}};
        for (const std::string_view item : partsOf(fields[3], ';')) {
            const std::string name(trim(item.substr(0, item.find('='))));
            const std::string value(trim(item.substr(item.find('=') + 1)));
            if (name == "shared")
                launch.setup.sharedBytes = value;
            else if (!name.empty())
                launch.setup.arguments.push_back({name, value});
        }
        launches.push_back(std::move(launch));
    }
    return launches;
}

RunRequest requestFor(const ListedLaunch& launch, BuildInput input, const DeviceInfo& device, BuildFlow& builds,
                      const std::stop_token& stop) {
    input.project.kernel = launch.kernel;
    if (namesTemplateInstance(launch.kernel))
        input.project.build.instances = {launch.kernel};
    RunRequest run{.input = std::move(input), .device = device};
    RunEvents events;
    events.onKernel = [&](const Build&, const Kernel& kernel, Project& project) {
        LaunchSetup& setup = project.launches[kernel.name] = launch.setup;
        setup.arguments.clear();
        for (const NamedText& value : launch.setup.arguments) {
            if (std::ranges::count(kernel.parameters, value.name, &Parameter::name) > 0)
                setup.arguments.push_back(value);
            else if (std::ranges::count(kernel.variables, value.name, &DeviceVariable::name) > 0)
                setup.symbols.push_back(value);
            else
                setup.variables.push_back(value);
        }
    };
    buildAndPlan(builds, run, events, stop);
    return run;
}

} // namespace kp
