#include "tests/support/occupancy_recording.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <iterator>
#include <sstream>

namespace kp::test {

std::size_t OccupancyRecording::answerCount() const {
    std::size_t count = 0;
    for (const RecordedOccupancy& kernel : kernels)
        count += kernel.answers.size() * blockSizes.size();
    return count;
}

std::string toText(const OccupancyRecording& recording) {
    std::string text = "# kernel SYMBOL REGISTERS SHARED BARRIERS BOUND; dynamic BYTES, then the driver's blocks for\n"
                       "# each of the threads, with ! where the launch was refused.\n";
    text += fmt::format("origin {}\n", recording.origin);
    for (const auto& [name, value] : recording.attributes)
        text += fmt::format("attribute {} {}\n", name, value);
    text += fmt::format("threads {}\n", fmt::join(recording.blockSizes, " "));
    for (const RecordedOccupancy& kernel : recording.kernels) {
        text += fmt::format("kernel {} {} {} {} {}\n", kernel.symbol, kernel.resources.registers,
                            kernel.resources.sharedBytes, kernel.resources.barriers, kernel.launchBound);
        for (const auto& [bytes, answers] : kernel.answers) {
            text += fmt::format("dynamic {}", bytes);
            for (const DriverAnswer& answer : answers)
                text += fmt::format(" {}{}", answer.blocks, answer.launches ? "" : "!");
            text += '\n';
        }
    }
    return text;
}

OccupancyRecording parseOccupancyRecording(const std::string& text) {
    OccupancyRecording recording;
    for (const std::string_view line : splitLines(text)) {
        std::istringstream words{std::string(line)};
        std::string word;
        words >> word;
        if (word == "origin") {
            std::getline(words >> std::ws, recording.origin);
        } else if (word == "attribute" && words >> word) {
            words >> recording.attributes[word];
        } else if (word == "threads") {
            recording.blockSizes.assign(std::istream_iterator<std::uint32_t>(words), {});
        } else if (word == "kernel") {
            RecordedOccupancy& kernel = recording.kernels.emplace_back();
            words >> kernel.symbol >> kernel.resources.registers >> kernel.resources.sharedBytes >>
                kernel.resources.barriers >> kernel.launchBound;
        } else if (std::uint32_t bytes = 0; word == "dynamic" && !recording.kernels.empty() && words >> bytes) {
            while (words >> word)
                recording.kernels.back().answers[bytes].push_back({std::stoi(word), !word.ends_with('!')});
        } else if (word != "#") {
            throw badInput("The recording has the line {}.", quote(line));
        }
    }
    return recording;
}

std::vector<std::string> differencesInFacts(const OccupancyRecording& recording) {
    const Architecture& ours = architectureOf(static_cast<int>(recording.attributes.at("capability")));
    const std::map<std::string, std::uint32_t> facts{
        {"blocks", occupancyOf({.architecture = ours}).blocks},
        {"registers", Architecture::registers},
        {"registers-per-block", ours.registersPerBlock},
        {"reserved-shared", ours.reservedSharedBytes()},
        {"shared", ours.sharedBytes},
        {"shared-per-block", ours.sharedBytesPerBlock()},
        {"threads", ours.warps * Architecture::threadsPerWarp},
        {"threads-per-block", Architecture::threadsPerBlock},
        {"usual-shared-per-block", Architecture::usualSharedBytesPerBlock}};
    std::vector<std::string> differences;
    for (const auto& [name, value] : facts) {
        if (const std::uint32_t theirs = recording.attributes.at(name); theirs != value)
            differences.push_back(fmt::format("{}: ours {}, the driver's {}", name, value, theirs));
    }
    return differences;
}

std::vector<std::string> differencesInAnswers(const OccupancyRecording& recording) {
    std::vector<std::string> differences;
    for (const RecordedOccupancy& kernel : recording.kernels) {
        OccupancyInput input{architectureOf(static_cast<int>(recording.attributes.at("capability"))), kernel.resources};
        if (kernel.launchBound != 0)
            input.maxBlock = Dim3{kernel.launchBound};
        for (const auto& [bytes, answers] : kernel.answers) {
            for (std::size_t index = 0; index < recording.blockSizes.size(); ++index) {
                input.shape = {{recording.blockSizes[index]}, bytes};
                const DriverAnswer& answer = answers.at(index);
                const auto ours = static_cast<int>(occupancyOf(input).blocks);
                if (answer.launches ? ours > 0 && ours == answer.blocks : ours == 0)
                    continue;
                differences.push_back(fmt::format("{}, {} threads, {} dynamic bytes: ours {}, the driver's {}{}",
                                                  kernel.symbol, input.shape.threads.x, bytes, ours, answer.blocks,
                                                  answer.launches ? "" : " and no launch"));
            }
        }
    }
    return differences;
}

std::string summarizeDifferences(const std::vector<std::string>& differences) {
    constexpr std::size_t mostShown = 12;
    if (differences.empty())
        return {};
    return counted(differences.size(), "difference") + ":\n" +
           join(std::span(differences).first(std::min(mostShown, differences.size())), "\n");
}

} // namespace kp::test
