#include "app/kpad/commands.h"
#include "app/kpad/launch_step.h"

#include <iostream>

/// `kpad serve` keeps its workers warm between commands. Each line of its input is a JSON object:
///
/// - {"folder": ..., "words": [...]} is answered with that command's --json report, a zero byte, the exit status and a
///   line end.
/// - {"read": N} is answered with buffer N of the last run, as a .npy file.
namespace kp::cli {

void execute(const ServeCommand& /*command*/, Report& /*report*/) {
    const std::shared_ptr<SharedWorkers> workers = SharedWorkers::get();
    for (std::string line; std::getline(std::cin, line);) {
        const Json request = Json::parse(line);
        if (request.contains("read")) {
            workers->runs.writeNpy(request["read"], [](ByteView part) { std::cout << asText(part); });
        } else {
            const int status = runCommand(true, [&] {
                fs::current_path(request.at("folder").get<std::string>());
                const Words words = request.at("words");
                std::vector<const char*> arguments{"kpad"};
                std::ranges::transform(words, std::back_inserter(arguments), &std::string::c_str);
                return parseArguments(static_cast<int>(arguments.size()), arguments.data());
            });
            std::cout << '\0' << status << '\n';
        }
        std::cout.flush();
    }
}

} // namespace kp::cli
