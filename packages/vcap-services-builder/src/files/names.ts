/** Whether a name stays one step of a path, on any system. The kubelet keeps `..` names for itself. */
export function staysInDirectory(name: string): boolean {
  return name !== '' && name !== '.' && !name.startsWith('..') && !/[/\\\0]/.test(name);
}

/** Whether servicebinding.io and CF accept a name for a binding's directory. */
export function isBindingDirectory(name: string): boolean {
  return /^[a-z0-9\-.]{1,253}$/.test(name) && staysInDirectory(name);
}

/** Whether CF accepts a name for a file in a binding's directory. */
export function isCfFileName(name: string): boolean {
  return /^[a-z0-9\-._]{1,253}$/.test(name) && staysInDirectory(name);
}
