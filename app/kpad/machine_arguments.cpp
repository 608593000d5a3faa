#include "app/kpad/option_kit.h"

namespace kp::cli {

const CLI::App& addDevice(CLI::App& parent, DeviceCommand& device) {
    using enum DeviceCommand::Action;
    CLI::App& group = addCommand(parent, "device", "List devices, and add GPUs of other machines");
    group.require_subcommand(0, 1);
    const auto addOnDevice = [&](DeviceCommand::Action action, const char* name, const char* help) -> CLI::App& {
        CLI::App& app = addAction(group, device, action, name, help);
        addWord(app, "NAME", device.name, "The remote device's name");
        return app;
    };
    addAction(group, device, List, "list", "List what --device can name");
    CLI::App& add = addOnDevice(Add, "add", "Add a remote device, or replace one");
    add.add_option("--ssh", device.sshHost, "Its SSH host; without this, NAME")->type_name("HOST");
    add.add_option("--kpad", device.program, "Where kpad is on that host, if not on its PATH")->type_name("PATH");
    add.add_option("--command", device.commandLine, "In place of SSH: 'srun --gpus=1 kpad worker'")
        ->type_name("COMMAND");
    addOptional(add, "--wait", device.waitSeconds, "SECONDS", "The longest wait in a queue; 3600 without this");
    addOnDevice(Remove, "remove", "Forget a remote device");
    addOnDevice(Test, "test", "Connect, and list its GPUs");
    addOnDevice(Install, "install", "Copy this kpad to its SSH host");
    addWord(addAction(group, device, Pack, "pack", "Write this kpad as a portable archive for servers"), "FILE",
            device.archive, "A name that ends in .tar.gz");
    return group;
}

const CLI::App& addDoctor(CLI::App& parent, DoctorCommand& doctor) {
    CLI::App& app = addCommand(parent, "doctor", "Say what this machine has and lacks");
    app.add_flag("--install", doctor.installs, "Fetch NVIDIA's compiler into your home folder, if none here suits");
    return app;
}

const CLI::App& addWorker(CLI::App& parent, WorkerCommand& worker) {
    CLI::App& app = *parent.add_subcommand("worker", "Serve another Kernelpad on standard input and output");
    app.add_flag("--compile", worker.compiles, "Compile, rather than run kernels");
    app.add_flag("--once", worker.isOnce, "Do not start afresh after a fault, as a remote worker does");
    app.add_option("--toolkit", worker.toolkit, "Use the CUDA Toolkit in this folder")->type_name("DIR");
    return app;
}

} // namespace kp::cli
