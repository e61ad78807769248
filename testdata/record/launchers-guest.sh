# An ordinary user records through each real launcher. Run by launchers.sh.
T=/sys/kernel/tracing
failed=0
check() { # WHAT COMMAND...
	local what=$1; shift
	if "$@"; then echo "ok    $what ($(cut -d. -f1 /proc/uptime) s)"; else echo "WRONG $what"; cat /tmp/log; failed=1; fi
}
said() { grep -q -- "$1" /tmp/log; }
saved() { [ ! -e "/home/ann/$1.journal" ] && [ "$(stat -c %U "/home/ann/$1")" = "${2:-ann}" ] && trace-cmd report "/home/ann/$1" | grep -q sched_switch; }
ann() { su ann -c "cd; PATH=/usr/bin:/bin; $1" >/tmp/log 2>&1; }
# typing KEYS...: type each at its prompt, into a terminal that runs the command in $line.
typing() {
	: >/tmp/log
	while [ $# -gt 0 ]; do
		for _ in $(seq 150); do said "$1" && break; sleep 0.2; done
		printf "$2"; shift 2
	done | { cat; until [ -e /tmp/ended ]; do sleep 0.2; done; } | {
		ann "/usr/local/bin/script -qfc 'exec $line' /dev/null"; touch /tmp/ended
	}
	rm /tmp/ended
}

tar xf /in/root.tar -C / || exit
mkdir -p /dev/pts /etc/pam.d /etc/polkit-1/rules.d /run/sshd /run/dbus /home/ann/.ssh /home/ann/work /root
mount -t devpts -o ptmxmode=666 devpts /dev/pts
chmod 755 /; chmod 1777 /tmp; chmod 4755 /usr/bin/sudo /usr/bin/pkexec
printf '%s\n' root:x:0:0::/root:/bin/sh ann:x:1000:1000::/home/ann:/bin/sh sshd:x:9:9::/:/bin/false \
	polkitd:x:10:10::/:/bin/false messagebus:x:11:11::/:/bin/false >/etc/passwd
printf '%s\n' root:x:0: ann:x:1000: team:x:1001:ann polkitd:x:10: messagebus:x:11: >/etc/group
printf '%s\n' 'root:*:1::::::' "ann:$(mkpasswd -m md5 secret):19000::::::" >/etc/shadow
printf '%s required pam_unix.so\n' auth account session >/etc/pam.d/other
echo '127.0.0.1 localhost guest' >/etc/hosts; echo /bin/sh >/etc/shells; printf '%032d\n' 1 >/etc/machine-id; ln -s /run /var/run 2>/dev/null || { mkdir -p /var; ln -s /run /var/run; }
printf '%s\n' 'Defaults use_pty, !fqdn, !lecture' 'ann ALL=(ALL) ALL' >/etc/sudoers
echo 'polkit.addRule(function() { return polkit.Result.YES; });' >/etc/polkit-1/rules.d/all.rules
ssh-keygen -q -t ed25519 -N '' -f /etc/ssh/ssh_host_ed25519_key
ssh-keygen -q -t ed25519 -N '' -f /home/ann/.ssh/id_ed25519
cp /home/ann/.ssh/id_ed25519.pub /home/ann/.ssh/authorized_keys
printf '%s\n' 'StrictHostKeyChecking accept-new' 'KexAlgorithms curve25519-sha256' >/home/ann/.ssh/config
echo 'echo Welcome to the guest' >/home/ann/.ssh/rc
printf '%s\n' 'ListenAddress 127.0.0.1' >/etc/ssh/sshd_config
chown -R ann:ann /home/ann
/usr/sbin/sshd
dbus-daemon --system --fork
/usr/lib/polkit-1/polkitd --no-debug &

R='tracefin record -e sched_switch'
WHO="sh -c 'echo \$(id -u) \$(id -G) \$HOME \$(pwd) \$MINE'"
ann "$R -o direct.dat"
check 'without privileges it says what to do' said sudo
ann "$R --via sudo -o sudo.dat"
check 'sudo with no terminal says what to do' said SUDO_ASKPASS
ann "$R --host localhost --remote-sudo -o ssh.dat"
check 'a remote sudo that wants a password says what to do' said NOPASSWD
ann "$R --host localhost --program absent -o ssh.dat"
check 'a program that the host lacks says what to do' said 'make dist'

line="$R --via sudo -o sudo.dat" typing password 'secret\n' 'Ctrl+C stops' '\003'
check "sudo asks on the terminal, and Ctrl+C saves" saved sudo.dat

echo 'ann ALL=(ALL) NOPASSWD: ALL' >>/etc/sudoers
for via in sudo pkexec; do
	ann "cd work; MINE=kept $R --via $via -o ../$via-command.dat -- $WHO"
	check "$via runs the command as the user" said '^1000 1000 1001 /home/ann /home/ann/work kept$'
	check "$via saves" saved $via-command.dat
done
ann "cd work; sudo $R -o ../under.dat -- $WHO"
check 'under sudo the command runs as the user' said '^1000 1000 1001 /home/ann /home/ann/work$'
check 'under sudo it saves' saved under.dat root

cp /usr/bin/tracefin "/home/ann/it's \$(here)"
ann "$R --host localhost --remote-sudo --program \"~/it's \\\$(here)\" -o ssh-command.dat -- $WHO"
check 'ssh runs the command as the user' said '^1000 1000 1001 /home/ann /home/ann$'
check 'ssh saves' saved ssh-command.dat
line="$R --host localhost --remote-sudo -o ssh.dat" typing 'Ctrl+C stops' '\003'
check 'Ctrl+C over ssh saves' saved ssh.dat

mkdir /home/ann/small; mount -t tmpfs -o size=300k,uid=1000 small /home/ann/small
ann "tracefin record --via sudo -e raw_syscalls -o small/full.dat -- dd if=/dev/zero of=/dev/null bs=1"
check 'a full disk ends the recording' said 'no space left'
ann 'tracefin report small/full.dat.journal | grep -c sys_enter'
check 'and its journal opens' said '^[1-9][0-9][0-9][0-9]'

# From here on the host has no tracefin in its PATH.
mkdir -p /opt/desk; mv /usr/bin/tracefin /opt/desk
R='/opt/desk/tracefin record --host localhost --remote-sudo -e sched_switch'
nothing_sent_is_left() { for _ in $(seq 50); do ls -d /tmp/tracefin-* >/dev/null 2>&1 || return 0; sleep 0.2; done; return 1; }
ann "$R -o sent.dat -- true"
check 'with no recorder to send it says how to get one' said 'make dist/tracefin-recorder-amd64'
cp /in/tracefin-recorder-amd64 /opt/desk
ann "$R -o sent.dat -- sh -c 'stat -c \"%a %U\" /tmp/tracefin-*'"
check 'a recorder is sent to a private folder' said '^700 ann$'
check 'the sent recorder saves' saved sent.dat
check 'and is removed' nothing_sent_is_left
line="$R -o sent-stopped.dat" typing 'Ctrl+C stops' '\003'
check 'Ctrl+C saves from a sent recorder' saved sent-stopped.dat
check 'and that is removed too' nothing_sent_is_left

sleep 1
check 'no instance is left' [ -z "$(ls $T/instances)" ]
exit $failed
