#include "core/machine/device_choice.h"

#include "core/base/text.h"
#include "core/expr/expression.h"
#include "core/remote/remote_devices.h"

namespace kp {

namespace {

std::vector<DeviceInfo> devicesOf(RunFlow& flow, const DeviceChoice& choice, const std::stop_token& stop) {
    DeviceList list;
    if (!choice.host.empty())
        list = flow.listDevicesOf(choice.host, stop);
    else if (!choice.isSimulator())
        list = flow.listDevices();
    if (!choice.host.empty() && !choice.isSimulator() && list.gpus.empty())
        throw missing("{0} has no GPU to run on. {1} The device {0}:cpu simulates one there.", choice.host,
                      list.problem);
    if (choice.local == "gpu:all" && !list.gpus.empty())
        return list.gpus;
    DeviceInfo device = chooseDevice(list, choice.local);
    device.id.host = choice.host;
    return {device};
}

} // namespace

DeviceChoice DeviceChoice::parse(const Environment& environment, std::string_view text) {
    const std::string whole = toLower(trim(text));
    const std::string name = whole.substr(0, whole.find(':'));
    if (name == "auto" || name == "cpu" || name == "gpu")
        return {"", whole};
    const RemoteDevices remotes(environment.devicesFile);
    const RemoteDevice* remote = remotes.find(name);
    if (remote == nullptr)
        return {"", whole};
    const std::string rest = whole.substr(name.size());
    return {remote->name, rest == ":cpu" ? "cpu" : "gpu" + rest};
}

std::vector<DeviceInfo> findDevices(RunFlow& flow, std::string_view choices, const std::stop_token& stop) {
    std::vector<DeviceInfo> found;
    for (const std::string_view text : splitList(choices)) {
        for (DeviceInfo& device : devicesOf(flow, DeviceChoice::parse(flow.environment(), text), stop)) {
            if (!found.empty() && !found.front().isSameModelAs(device)) {
                throw badInput("A sweep spreads only over devices of one model, but {} is {} and {} is {}.",
                               found.front().id.text(), found.front().name, device.id.text(), device.name);
            }
            if (std::ranges::count(found, device.id.text(), choiceTextOf) == 0)
                found.push_back(std::move(device));
        }
    }
    if (found.empty())
        throw badInput("Name a device: auto, cpu, gpu, gpu:N, or one from 'kpad device list'.");
    return found;
}

} // namespace kp
