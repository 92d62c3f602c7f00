// What a build needs besides node_modules: Rust, a C compiler and the system's web view.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal, ask, succeeds } from './commands';
import { installPackages, isDebian } from './debian';
import { repository } from './layout';

const DEBIAN_PACKAGES = [
  'build-essential',
  'pkg-config',
  'libssl-dev',
  'libwebkit2gtk-4.1-dev',
  'librsvg2-dev',
  'libxdo-dev',
];

const LINUX_ADVICE = `DB Dyno needs a C compiler, pkg-config, and the development files of WebKitGTK 4.1 and OpenSSL:
  Fedora    sudo dnf install gcc make pkgconf webkit2gtk4.1-devel openssl-devel librsvg2-devel libxdo-devel
  Arch      sudo pacman -S --needed base-devel webkit2gtk-4.1 openssl librsvg xdotool
  openSUSE  sudo zypper install gcc make pkgconf webkit2gtk3-devel libopenssl-devel librsvg-devel`;

const MACOS_ADVICE = `DB Dyno needs Apple's command line tools, and OpenSSL for SSH:
  xcode-select --install
  brew install openssl@3`;

const WINDOWS_ADVICE = `DB Dyno needs Microsoft's C++ build tools, Perl to build OpenSSL, and WebView2, which Windows 11 includes:
  winget install Microsoft.VisualStudio.2022.BuildTools --override "--passive --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended"
  winget install StrawberryPerl.StrawberryPerl
  winget install Microsoft.EdgeWebView2Runtime`;

export function requireRust(): void {
  const manifest = readFileSync(join(repository, 'Cargo.toml'), 'utf8');
  const needed = /^rust-version = "(.+)"/m.exec(manifest)?.[1] ?? '';
  const found = /\d+\.\d+\.\d+/.exec(ask(['rustc', '--version']) ?? '')?.[0];
  if (!found || !succeeds(['cargo', '--version'])) {
    throw new Refusal(`DB Dyno needs Rust ${needed} or later. Install it from rustup.rs.`);
  }
  if (found.localeCompare(needed, 'en', { numeric: true }) < 0) {
    throw new Refusal(
      `DB Dyno needs Rust ${needed} or later, and this is ${found}. Run \`rustup update stable\`.`,
    );
  }
}

function hasMacosTools(): boolean {
  const openssl = ['/opt/homebrew/opt/openssl@3', '/usr/local/opt/openssl@3'];
  return (
    succeeds(['xcode-select', '--print-path']) &&
    (process.env.OPENSSL_DIR !== undefined ||
      openssl.some((folder) => existsSync(folder)) ||
      succeeds(['pkg-config', '--exists', 'openssl']))
  );
}

function hasWindowsTools(): boolean {
  const programs = process.env['ProgramFiles(x86)'] ?? '';
  const vswhere = join(programs, 'Microsoft Visual Studio', 'Installer', 'vswhere.exe');
  const compiler = `Microsoft.VisualStudio.Component.VC.Tools.${process.arch === 'arm64' ? 'ARM64' : 'x86.x64'}`;
  const query = ['-products', '*', '-requires', compiler, '-property', 'installationPath'];
  return Boolean(ask([vswhere, ...query])?.trim()) && succeeds(['perl', '--version']);
}

/** Installs them on Debian and Ubuntu. Elsewhere it names what is missing. */
export function provideBuildTools(): void {
  requireRust();
  if (process.platform === 'darwin') {
    if (!hasMacosTools()) throw new Refusal(MACOS_ADVICE);
  } else if (process.platform === 'win32') {
    if (!hasWindowsTools()) throw new Refusal(WINDOWS_ADVICE);
  } else if (isDebian()) {
    installPackages(DEBIAN_PACKAGES, 'to build DB Dyno');
  } else if (
    !succeeds(['cc', '--version']) ||
    !succeeds(['pkg-config', '--exists', 'webkit2gtk-4.1', 'openssl'])
  ) {
    throw new Refusal(LINUX_ADVICE);
  }
}
