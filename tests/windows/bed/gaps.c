/* Two gaps in Wine 8.0 stop Rust programs. They all import bcryptprimitives.dll, so this one closes both. */
#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *data, SIZE_T size) { return RtlGenRandom(data, size); }

/* Rust unlocks twice and expects ERROR_NOT_LOCKED the second time, as on Windows. Wine says ERROR_LOCK_VIOLATION. */
static BOOL WINAPI unlock(HANDLE file, DWORD a, DWORD b, DWORD c, DWORD d) {
    BOOL done = UnlockFile(file, a, b, c, d);
    if (!done && GetLastError() == ERROR_LOCK_VIOLATION) SetLastError(ERROR_NOT_LOCKED);
    return done;
}

/* Point the program's import of UnlockFile at the function above. */
BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *unused) {
    BYTE *base = (BYTE *)GetModuleHandleA(NULL);
    IMAGE_NT_HEADERS *headers = (void *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
    DWORD imports = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress, old;
    void *wanted = GetProcAddress(GetModuleHandleA("kernel32.dll"), "UnlockFile");
    if (reason != DLL_PROCESS_ATTACH || !imports) return TRUE;
    for (IMAGE_IMPORT_DESCRIPTOR *library = (void *)(base + imports); library->Name; library++)
        for (void **slot = (void *)(base + library->FirstThunk); *slot; slot++)
            if (*slot == wanted && VirtualProtect(slot, sizeof *slot, PAGE_READWRITE, &old)) {
                *slot = unlock;
                VirtualProtect(slot, sizeof *slot, old, &old);
            }
    return TRUE;
}
